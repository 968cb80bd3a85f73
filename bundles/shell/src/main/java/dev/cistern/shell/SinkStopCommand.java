package dev.cistern.shell;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Stops a sink. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "sink-stop", description = "Stops a sink; it stays stopped after Cistern restarts")
public final class SinkStopCommand extends SinkCommand {
    @Override
    protected void run() throws InterruptedException {
        admin.sinks().stop(name);
        printOutcome();
    }
}
