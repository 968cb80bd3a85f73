package dev.cistern.shell;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Starts a sink. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "sink-start", description = "Starts a stopped sink, or retries a failed one")
public final class SinkStartCommand extends SinkCommand {
    @Override
    protected void run() throws InterruptedException {
        admin.sinks().start(name);
        printOutcome();
    }
}
