package dev.cistern.shell;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Creates a store. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "create", description = "Creates a store and starts capture")
public final class CreateCommand extends StoreCommand {
    @Argument(index = 1, name = "url", description = "The source, such as mysql://host:3306", required = true)
    private String url = "";

    @Argument(
            index = 2,
            name = "settings",
            description = "Settings as key=value, such as user=cdc password=secret include=shop.*",
            multiValued = true)
    @Completion(SettingKeys.class)
    private List<String> settings = List.of();

    @Override
    protected void run() throws InterruptedException {
        Map<String, String> all = new LinkedHashMap<>(Map.of("url", url));
        all.putAll(parseSettings(settings));
        admin.create(name, all);
        printOutcome();
    }
}
