package dev.cistern.shell;

import dev.cistern.api.admin.KeptRowsStatus;
import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.admin.StoreStatus;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.jspecify.annotations.Nullable;

/** The commands that show the state of stores and readers. */
public final class StatusCommands {
    private StatusCommands() {}

    /** Lists stores. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "list", description = "Lists the stores")
    public static final class ListCommand extends CdcCommand {
        @Override
        protected void run() {
            List<StoreStatus> stores = admin.stores();
            printList(
                    stores,
                    List.of("Store", "State", "Next offset", "Lag", "Size", "Source"),
                    store -> Arrays.asList(
                            store.name(),
                            store.state(),
                            store.nextOffset(),
                            Terminal.lag(store.lagMillis()),
                            Terminal.size(store.bytes()),
                            store.settings().get("url")));
            for (StoreStatus store : stores) {
                printProblems(store.name(), store.error(), store.warnings());
                SnapshotStatus snapshot = store.snapshot();
                if (!json && snapshot != null && snapshot.state() == SnapshotStatus.State.RUNNING) {
                    Terminal.print(store.name() + ": The snapshot is " + SnapshotCommand.describe(snapshot));
                }
            }
        }
    }

    /** Shows one store. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "status", description = "Shows a store's state, position and settings")
    public static final class StatusCommand extends StoreCommand {
        @Override
        protected void run() {
            StoreStatus store = admin.status(name);
            if (json) {
                Terminal.printJson(store);
                return;
            }
            line("State", store.state());
            Optional.ofNullable(store.node()).ifPresent(node -> line("Leader", node));
            if (store.error() != null) {
                line("Error", store.error());
            }
            store.warnings().forEach(warning -> line("Warning", warning));
            Optional.ofNullable(store.snapshot())
                    .ifPresent(snapshot -> line("Snapshot", SnapshotCommand.describe(snapshot)));
            line("Position", store.position());
            line("Lag", Terminal.lag(store.lagMillis()));
            line("First offset", store.firstOffset());
            line("Next offset", store.nextOffset());
            line("Size", Terminal.size(store.bytes()));
            Optional.ofNullable(store.index())
                    .filter(index -> index.bytes() > 0)
                    .ifPresent(index -> line(
                            "Index",
                            Terminal.size(index.bytes()) + ", " + Terminal.count(index.unindexedRecords(), "record")
                                    + " not indexed yet"));
            KeptRowsStatus rows = store.keptRows();
            if (rows != null) {
                line(
                        "Kept rows",
                        Terminal.size(rows.bytes()) + ", " + rows.completeTables() + " of "
                                + Terminal.count(rows.tables(), "table") + " complete");
                rows.incomplete()
                        .forEach(table -> line(store.repairing().contains(table) ? "Repairing" : "Incomplete", table));
            }
            line("Log id", store.logId());
            store.source().forEach((key, value) -> line("Source", key + " = " + value));
            store.settings().forEach((key, value) -> line("Setting", key + " = " + value));
        }

        private static void line(String label, @Nullable Object value) {
            Terminal.print(String.format(Locale.ROOT, "%-13s %s", label, Terminal.text(value)));
        }
    }

    /** Shows the number of stored changes per table. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "tables", description = "Shows the number of stored changes per table")
    public static final class TablesCommand extends StoreCommand {
        @Override
        protected void run() {
            printList(
                    admin.tableCounts(name),
                    List.of("Table", "Inserts", "Updates", "Deletes", "Snapshot rows", "Others", "Size", "Last change"),
                    table -> List.of(
                            table.name(),
                            table.inserts(),
                            table.updates(),
                            table.deletes(),
                            table.reads(),
                            table.others(),
                            Terminal.size(table.bytes()),
                            table.lastTime()));
        }
    }

    /** Shows open transactions. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(
            scope = "cdc",
            name = "transactions",
            description = "Lists the source transactions that are buffered until they commit, oldest first")
    public static final class TransactionsCommand extends StoreCommand {
        @Override
        protected void run() {
            printList(
                    admin.openTransactions(name),
                    List.of("Transaction", "State", "Changes", "Size", "Began at"),
                    open -> List.of(
                            open.id(),
                            open.prepared() ? "prepared" : "open",
                            open.changes(),
                            Terminal.size(open.bytes()),
                            open.start()));
        }
    }

    /** Lists readers. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "readers", description = "Lists the installed and the available readers")
    public static final class ReadersCommand extends CdcCommand {
        @Override
        protected void run() {
            printList(
                    admin.readers(),
                    List.of("Reader", "Schemes", "State", "Feature", "Reads"),
                    reader -> List.of(
                            reader.name(),
                            String.join(", ", reader.schemes()),
                            reader.installed() ? "installed" : reader.stopped() ? "stopped" : "available",
                            Terminal.text(reader.feature()),
                            reader.description()));
        }
    }
}
