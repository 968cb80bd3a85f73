package dev.cistern.shell;

import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Changes a store's settings. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "set", description = "Changes the given settings of a store")
public final class SetCommand extends StoreCommand {
    @Argument(
            index = 1,
            name = "settings",
            description = "key=value; an empty value restores the default",
            multiValued = true,
            required = true)
    @Completion(SettingKeys.class)
    private List<String> settings = List.of();

    @Override
    protected void run() throws InterruptedException {
        admin.update(name, parseSettings(settings), null);
        printOutcome();
    }
}
