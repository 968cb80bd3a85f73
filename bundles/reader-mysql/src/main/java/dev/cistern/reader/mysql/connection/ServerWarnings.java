package dev.cistern.reader.mysql.connection;

import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Source;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.connection.MySqlServerInfo;
import dev.cistern.binlog.schema.MySqlCatalogue;
import java.util.List;
import java.util.stream.Collectors;

/** Warns of changes that a server makes and its binlog does not hold. */
public final class ServerWarnings {
    private static final int MAX_NAMES = 10;

    /** Asking takes at most this share of the reader's time, however much DDL there is. */
    private static final int PAUSE_PER_QUESTION = 20;

    private final MySqlConnections server;
    private final Source source;
    private final Capture capture;
    private boolean logsCascades;
    private boolean stale;
    private long dueNanos = System.nanoTime();

    ServerWarnings(MySqlConnections server, Source source, Capture capture) {
        this.server = server;
        this.source = source;
        this.capture = capture;
    }

    void begin(MySqlServerInfo facts) {
        if (!facts.logFilters().isEmpty()) {
            capture.warn(
                    "log filters",
                    "The server logs only some databases (" + facts.logFilters()
                            + "); changes to the others cannot be captured.");
        }
        if (facts.replicating() && !facts.logsReplicated()) {
            capture.warn(
                    "replica",
                    "The server is a replica that does not log what it replicates, so those changes cannot be captured."
                            + " Restart it with log_slave_updates.");
        }
        if (!source.path().isEmpty() && !source.settings().keys().contains("include")) {
            capture.warn(
                    "url",
                    "The database in the URL selects nothing, so all are captured. For that one alone, set include="
                            + source.path() + ".*");
        }
        logsCascades = facts.logsCascades();
        review(true);
    }

    void review(boolean afterDdl) {
        stale |= afterDdl && !logsCascades;
        if (stale && System.nanoTime() - dueNanos >= 0) {
            long began = System.nanoTime();
            warnOfCascades(server.ask(connection -> MySqlCatalogue.cascadingTables(connection, capture::matches)));
            stale = false;
            dueNanos = began + PAUSE_PER_QUESTION * (System.nanoTime() - began);
        }
    }

    public static String names(List<TableId> tables) {
        return tables.stream().map(TableId::toString).sorted().limit(MAX_NAMES).collect(Collectors.joining(", "))
                + (tables.size() > MAX_NAMES ? " and " + (tables.size() - MAX_NAMES) + " more" : "");
    }

    private void warnOfCascades(List<TableId> tables) {
        capture.warn(
                "cascades",
                tables.isEmpty()
                        ? null
                        : "A foreign key cascades into " + names(tables)
                                + ". This server does not log the rows that a cascade changes, so they cannot be captured.");
    }
}
