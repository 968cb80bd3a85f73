package dev.cistern.shell;

import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Changes a sink's settings. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "sink-set", description = "Changes the given settings of a sink")
public final class SinkSetCommand extends SinkCommand {
    @Argument(
            index = 1,
            name = "settings",
            description = "key=value; an empty value restores the default",
            multiValued = true,
            required = true)
    private List<String> settings = List.of();

    @Override
    protected void run() throws InterruptedException {
        admin.sinks().update(name, parseSettings(settings), null);
        printOutcome();
    }
}
