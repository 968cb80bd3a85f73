package dev.cistern.shell;

import dev.cistern.api.admin.ReadRequest;
import dev.cistern.api.admin.RecordQuery;
import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.storage.Order;
import dev.cistern.api.storage.TransactionSummary;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.api.console.Session;
import org.jspecify.annotations.Nullable;

/** The commands that find a mistake and undo it. */
public final class HistoryCommands {
    private HistoryCommands() {}

    /** Prints one row's changes. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(
            scope = "cdc",
            name = "history",
            description = "Prints a row's changes as JSON lines, also those under its other keys and table names")
    public static final class HistoryCommand extends StoreCommand {
        @Argument(index = 1, name = "table", description = "The table, such as shop.orders", required = true)
        private String table = "";

        @Argument(
                index = 2,
                name = "key",
                description = "The row's key, such as 4711 or '{\"id\":4711}'",
                required = true)
        private String key = "";

        @Option(name = "--since", description = "Start at a commit time, such as 2026-03-01T10:00:00Z")
        private @Nullable String since;

        @Option(name = "--until", description = "End before an offset or a commit time")
        private @Nullable String until;

        @Option(name = "--desc", description = "Print the newest change first")
        private boolean descending;

        @Reference
        private Session session;

        @Override
        protected void run() throws InterruptedException {
            RecordQuery query = new RecordQuery(null, since, until, FilterRules.ofTables(table, null), key, null, null);
            Order order = descending ? Order.NEWEST_FIRST : Order.OLDEST_FIRST;
            try (RecordStream stream =
                    admin.read(name, new ReadRequest(query, order, null, Long.MAX_VALUE, null, false, null))) {
                RecordPrinter.print(stream, session);
            }
        }
    }

    /** Lists the largest stored transactions. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "largest", description = "Lists the stored transactions with the most row changes")
    public static final class LargestCommand extends StoreCommand {
        @Option(name = "--since", description = "Start at a commit time, such as 2026-03-01T10:00:00Z")
        private @Nullable String since;

        @Option(name = "--until", description = "End before a commit time")
        private @Nullable String until;

        @Override
        protected void run() {
            printList(
                    admin.largestTransactions(name, since, until),
                    List.of("Transaction", "Committed at", "Offset", "Changes", "Tables"),
                    transaction -> List.of(
                            transaction.tx(),
                            transaction.time(),
                            transaction.offset(),
                            transaction.changes(),
                            transaction.tables().stream()
                                    .map(LargestCommand::describe)
                                    .collect(Collectors.joining("; "))));
        }

        private static String describe(TransactionSummary.TableChanges table) {
            return Stream.of(
                            Terminal.count(table.inserts(), "insert"),
                            Terminal.count(table.updates(), "update"),
                            Terminal.count(table.deletes(), "delete"))
                    .filter(count -> !count.startsWith("0 "))
                    .collect(Collectors.joining(", ", table.name() + ": ", ""));
        }
    }

    /** Prints an undo. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(
            scope = "cdc",
            name = "undo",
            description = "Prints SQL that undoes the changes of --tx, or those from --since on; it runs nothing")
    public static final class UndoCommand extends QueryCommand {
        @Override
        protected void run() throws InterruptedException {
            try (RecordStream script = admin.undo(name, query())) {
                RecordPrinter.print(script, session);
            }
        }
    }
}
