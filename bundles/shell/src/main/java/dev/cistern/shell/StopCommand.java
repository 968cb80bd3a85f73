package dev.cistern.shell;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Stops capture. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "stop",
        description = "Stops capture until cdc:start, even if Cistern restarts; the log stays readable")
public final class StopCommand extends StoreCommand {
    @Override
    protected void run() throws InterruptedException {
        admin.stop(name);
        printOutcome();
    }
}
