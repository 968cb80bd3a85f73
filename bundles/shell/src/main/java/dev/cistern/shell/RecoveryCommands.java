package dev.cistern.shell;

import dev.cistern.api.admin.BackupResult;
import dev.cistern.api.storage.RepairResult;
import dev.cistern.api.storage.VerificationResult;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** The commands that back up, that find and repair damage in a log, and that skip changes that capture cannot read. */
public final class RecoveryCommands {
    private RecoveryCommands() {}

    /** Takes a backup. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(
            scope = "cdc",
            name = "backup",
            description = "Backs up the settings, logs, offsets and kept rows while everything runs")
    public static final class BackupCommand extends CdcCommand {
        @Argument(
                name = "folder",
                description = "An absolute path; a folder that holds a backup gets only what is new",
                required = true)
        private String folder = "";

        @Override
        protected void run() {
            BackupResult backup = admin.backUp(folder);
            String summary = backup.folder() + " holds " + Terminal.count(backup.stores(), "store") + " in "
                    + Terminal.size(backup.bytes()) + ", of which " + Terminal.size(backup.copiedBytes())
                    + " were copied";
            printResult(!backup.warnings().isEmpty(), backup, describeState(summary, null, backup.warnings()));
        }
    }

    /** Verifies a log's checksums. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(
            scope = "cdc",
            name = "verify",
            description = "Reads a store's whole log and its kept rows from disk, and verifies their checksums")
    public static final class VerifyCommand extends StoreCommand {
        @Override
        protected void run() {
            VerificationResult result = admin.verify(name);
            String size = Terminal.size(result.bytes()) + " in " + Terminal.count(result.files(), "file");
            print(result, name + " is intact: " + Terminal.count(result.records(), "record") + ", " + size);
        }
    }

    /** Repairs a damaged or restored log. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(
            scope = "cdc",
            name = "repair",
            description = "Repairs a damaged log: keeps the intact records, and stores a gap for the lost ones")
    public static final class RepairCommand extends StoreCommand {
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
                Terminal.print("The log is intact, and nothing was changed.");
            }
            repair.findings().forEach(Terminal::print);
            // A restored store may be FAILED until cdc:reposition. The repair must still succeed, so that a script
            // can run that command next.
            printOutcomeWithoutFailing();
        }
    }

    /** Resumes capture at a later source position. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(
            scope = "cdc",
            name = "reposition",
            description = "Skips changes that capture cannot read, and stores a gap record")
    public static final class RepositionCommand extends StoreCommand {
        @Argument(
                index = 1,
                name = "to",
                description = "Where to resume: now, a time, a source position, or next to skip one transaction;"
                        + " by default the source's oldest log")
        private String target = "";

        @Override
        protected void run() throws InterruptedException {
            admin.reposition(name, target);
            printOutcome();
        }
    }
}
