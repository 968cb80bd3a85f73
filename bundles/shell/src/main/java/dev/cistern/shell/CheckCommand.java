package dev.cistern.shell;

import dev.cistern.api.admin.SourceCheck;
import dev.cistern.api.reader.Prerequisite;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Checks a source's prerequisites, for an existing store or for a URL. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "check",
        description = "Checks a source's prerequisites, and prints the statements that fix any problems")
public final class CheckCommand extends CdcCommand {
    @Argument(
            index = 0,
            name = "source",
            description = "A store's name, or a URL such as mysql://host:3306",
            required = true)
    @Completion(StoreNames.class)
    private String source = "";

    @Argument(
            index = 1,
            name = "settings",
            description = "Settings as key=value, such as user=cdc password=secret include=shop.*",
            multiValued = true)
    @Completion(SettingKeys.class)
    private List<String> settings = List.of();

    @Override
    protected void run() {
        Map<String, String> overrides = parseSettings(settings);
        boolean isUrl = source.contains(":");
        if (isUrl) {
            overrides.put("url", source);
        }
        SourceCheck check = admin.checkSource(isUrl ? null : source, overrides);
        for (Prerequisite prerequisite : json ? List.<Prerequisite>of() : check.prerequisites()) {
            Terminal.print(String.format(
                    Locale.ROOT, "%-7s %-17s %s", prerequisite.outcome(), prerequisite.name(), prerequisite.detail()));
            prerequisite.statements().forEach(statement -> Terminal.print(" ".repeat(28) + statement));
        }
        printResult(!check.ready(), check, check.ready() ? "The source is ready." : "The source is not ready.");
    }
}
