package dev.cistern.shell;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.admin.StoreStatus;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Requests, follows or cancels a snapshot. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "snapshot",
        description = "Reads the existing rows of tables into the log, while capture continues")
public final class SnapshotCommand extends StoreCommand {
    private static final long POLL_MILLIS = 100;
    private static final int POLLS_PER_LINE = 50;

    @Argument(
            index = 1,
            name = "tables",
            description = "Table patterns such as shop.orders or crm.*; by default all captured tables",
            multiValued = true)
    private List<String> tables = List.of();

    @Option(name = "--wait", description = "Show progress until the snapshot ends; Ctrl-C leaves the snapshot running")
    private boolean waits;

    @Option(name = "--cancel", description = "Cancel the running snapshot, or dismiss a failed one")
    private boolean cancels;

    /** Returns a line such as {@code RUNNING, 1 of 4 tables, 2,000 of about 9,000 rows, at shop.orders, 2 min left}. */
    static String describe(SnapshotStatus snapshot) {
        boolean running = snapshot.state() == SnapshotStatus.State.RUNNING;
        Long left = snapshot.secondsLeft();
        String rows = running && snapshot.estimatedRows() > snapshot.rows()
                ? partOf(snapshot.rows(), "about " + Terminal.count(snapshot.estimatedRows(), "row"))
                : Terminal.count(snapshot.rows(), "row");
        return snapshot.state() + ", " + partOf(snapshot.tablesDone(), Terminal.count(snapshot.tables(), "table"))
                + ", " + rows
                + (snapshot.table() == null ? "" : ", at " + snapshot.table())
                + (left == null ? "" : ", " + Terminal.duration(left) + " left")
                + (snapshot.waiting() == null ? "" : ". Waiting: " + snapshot.waiting());
    }

    private static String partOf(long part, String whole) {
        return String.format(Locale.ROOT, "%,d of %s", part, whole);
    }

    @Override
    protected void run() throws InterruptedException {
        if (cancels && !tables.isEmpty()) {
            throw CisternException.invalid("--cancel ends the snapshot of all tables", "Leave out the table names");
        }
        if (cancels) {
            admin.cancelSnapshot(name);
        } else {
            admin.requestSnapshot(name, String.join(",", tables));
        }
        StoreStatus store = admin.status(name);
        for (int poll = 0; waits && snapshotOf(store).state() == SnapshotStatus.State.RUNNING; poll++) {
            if (!json && poll % POLLS_PER_LINE == 0) {
                Terminal.print(statusLine(store));
            }
            Thread.sleep(POLL_MILLIS);
            store = admin.status(name);
        }
        String error = snapshotOf(store).error();
        boolean failed = !cancels && snapshotOf(store).state() == SnapshotStatus.State.FAILED;
        printResult(failed, store, statusLine(store) + (error == null ? "" : "\n" + error));
    }

    private static String statusLine(StoreStatus store) {
        return "The snapshot of " + store.name() + " is " + describe(snapshotOf(store));
    }

    private static SnapshotStatus snapshotOf(StoreStatus store) {
        return Optional.ofNullable(store.snapshot())
                .orElseThrow(() ->
                        CisternException.retry("The log of " + store.name() + " is not open", "cdc:status shows why"));
    }
}
