package dev.cistern.shell;

import dev.cistern.api.storage.RepairResult;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Brings a damaged log back into service. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "repair",
        description = "Keeps what is sound in a damaged log, and stores a gap in place of the rest")
public final class RepairCommand extends StoreCommand {
    @Option(
            name = "--restored",
            description = "The log comes from a backup: use no offset again that consumers may have seen")
    private boolean restored;

    @Override
    protected void run() throws InterruptedException {
        RepairResult repair = admin.repair(name, restored);
        if (json) {
            Terminal.printJson(repair);
            return;
        }
        if (repair.findings().isEmpty()) {
            Terminal.print("The log is sound, and nothing was changed.");
        }
        repair.findings().forEach(Terminal::print);
        // A restored store may still need cdc:reposition, which the same script goes on to run.
        printOutcome(false);
    }
}
