package dev.cistern.shell;

import java.util.Map;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Deletes a sink. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "sink-delete", description = "Deletes a sink; delivered data stays in the target")
public final class SinkDeleteCommand extends SinkCommand {
    @Override
    protected void run() {
        admin.sinks().delete(name);
        print(Map.of("name", name), name + " is deleted");
    }
}
