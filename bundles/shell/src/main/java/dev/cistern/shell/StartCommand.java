package dev.cistern.shell;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Starts capture. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "start", description = "Starts a stopped store, or retries a failed one")
public final class StartCommand extends StoreCommand {
    @Override
    protected void run() throws InterruptedException {
        admin.start(name);
        printOutcome();
    }
}
