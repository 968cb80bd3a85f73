package dev.cistern.shell;

import dev.cistern.api.storage.RepairResult;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Repairs a damaged or restored log. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "repair",
        description = "Repairs a damaged log: keeps the intact records, and stores a gap for the lost ones")
public final class RepairCommand extends StoreCommand {
    @Option(
            name = "--restored",
            description = "The log was restored from a backup: do not reuse offsets that consumers may have seen")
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
        // A restored store may be FAILED until cdc:reposition. The repair must still succeed, so that a script can run
        // that command next.
        printOutcomeWithoutFailing();
    }
}
