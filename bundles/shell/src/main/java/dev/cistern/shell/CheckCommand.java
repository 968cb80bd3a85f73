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

/** Tests a source. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "check",
        description = "Tests whether a source is set up, and prints the statements to run if not")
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
            description = "Such as user=cdc password=secret include=shop.*",
            multiValued = true)
    @Completion(SettingKeys.class)
    private List<String> settings = List.of();

    @Override
    protected void run() {
        Map<String, String> given = StoreCommand.parseSettings(settings);
        boolean isUrl = source.contains(":");
        if (isUrl) {
            given.put("url", source);
        }
        SourceCheck check = admin.check(isUrl ? null : source, given);
        for (Prerequisite one : json ? List.<Prerequisite>of() : check.prerequisites()) {
            Terminal.print(String.format(Locale.ROOT, "%-7s %-17s %s", one.outcome(), one.name(), one.detail()));
            one.statements().forEach(statement -> Terminal.print(" ".repeat(28) + statement));
        }
        conclude(!check.ready(), check, check.ready() ? "The source is ready." : "The source is not ready.");
    }
}
