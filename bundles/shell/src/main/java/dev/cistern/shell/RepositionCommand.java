package dev.cistern.shell;

import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Moves capture on. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "reposition", description = "Moves capture past what it cannot read, and stores a gap")
public final class RepositionCommand extends StoreCommand {
    @Argument(
            index = 1,
            name = "to",
            description =
                    "now, a time, a position of the source, or next to skip one transaction; by default the source's oldest log")
    private String target = "";

    @Override
    protected void run() throws InterruptedException {
        admin.reposition(name, target);
        printOutcome();
    }
}
