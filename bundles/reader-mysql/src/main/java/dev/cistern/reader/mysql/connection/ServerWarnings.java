package dev.cistern.reader.mysql.connection;

import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Source;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.connection.MySqlServerInfo;
import dev.cistern.binlog.schema.MySqlCatalogue;
import dev.cistern.support.capture.Messages;
import java.util.List;

/** Warns of changes that a server makes without writing them to its binlog. Only the capture thread uses it. */
final class ServerWarnings {

    /**
     * The next query for cascades waits this many times the duration of the last one. However much DDL there is, the
     * queries therefore take at most 5% of the reader's time.
     */
    private static final int QUERY_INTERVAL_FACTOR = 20;

    private final MySqlConnections server;
    private final Source source;
    private final Capture capture;
    private boolean logsCascades;
    private boolean stale;
    private long nextQueryNanos = System.nanoTime();

    ServerWarnings(MySqlConnections server, Source source, Capture capture) {
        this.server = server;
        this.source = source;
        this.capture = capture;
    }

    void warnAtStart(MySqlServerInfo info) {
        if (!info.logFilters().isEmpty()) {
            String scope = "The server logs only some databases (" + info.logFilters() + ")";
            capture.warn("log filters", scope + "; changes to the others cannot be captured.");
        }
        if (info.replicating() && !info.logsReplicaUpdates()) {
            capture.warn(
                    "replica",
                    "The server is a replica that does not log what it replicates, so those changes cannot be captured."
                            + " Restart it with log_slave_updates.");
        }
        if (!source.path().isEmpty() && !source.settings().keys().contains("include")) {
            capture.warn(
                    "url",
                    "The database in the url is not a filter, so all databases are captured. To capture only that one, set include="
                            + source.path() + ".*");
        }
        logsCascades = info.logsCascades();
        schemaChanged();
        refreshIfDue();
    }

    void schemaChanged() {
        stale = !logsCascades;
    }

    void refreshIfDue() {
        if (stale && System.nanoTime() - nextQueryNanos >= 0) {
            long startNanos = System.nanoTime();
            warnOfCascades(
                    server.call(connection -> MySqlCatalogue.cascadingTables(connection, capture::matchesFilter)));
            stale = false;
            nextQueryNanos = startNanos + QUERY_INTERVAL_FACTOR * (System.nanoTime() - startNanos);
        }
    }

    private void warnOfCascades(List<TableId> tables) {
        String warning = "A foreign key cascades into " + Messages.listNames(tables)
                + ". This server does not log the rows that a cascade changes, so they cannot be captured.";
        capture.warn("cascades", tables.isEmpty() ? null : warning);
    }
}
