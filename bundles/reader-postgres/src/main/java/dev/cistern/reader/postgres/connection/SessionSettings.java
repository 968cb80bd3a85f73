package dev.cistern.reader.postgres.connection;

import dev.cistern.common.jdbc.PostgresJdbc;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The server's settings that each kind of connection needs. Behind a pooler a session is shared with applications, so only
 * the replication connection sets them for longer than a transaction.
 */
enum SessionSettings {
    ORDINARY(Map.of()),

    /** Row security would hide rows that the stream does not. A sort of the rest of a table must not pass for cheap. */
    SNAPSHOT(Map.of("row_security", "off", "enable_sort", "off", "max_parallel_workers_per_gather", "0")),

    /** The server asks for a sign of life at half of the timeout, and that is the reader's clock while nothing happens. */
    REPLICATION(Map.of("wal_sender_timeout", "10s", "lock_timeout", "0", "idle_session_timeout", "0"));

    private final String rows;

    SessionSettings(Map<String, String> overrides) {
        Map<String, String> values = new TreeMap<>();
        // No statement waits long for a lock or a standby, so none queues up in front of the application's.
        values.putAll(Map.of("lock_timeout", "500ms", "synchronous_commit", "local", "jit", "off"));
        values.putAll(Map.of(
                "statement_timeout", "0", "transaction_timeout", "0", "idle_in_transaction_session_timeout", "0"));
        // The server prints values under these settings, which a role or a database may have changed.
        values.putAll(Map.of(
                "search_path",
                "pg_catalog",
                "TimeZone",
                "UTC",
                "DateStyle",
                "ISO",
                "IntervalStyle",
                "postgres",
                "bytea_output",
                "hex",
                "extra_float_digits",
                "3",
                "lc_monetary",
                "C"));
        values.putAll(overrides);
        rows = values.entrySet().stream()
                .map(setting -> "('" + setting.getKey() + "', '" + setting.getValue() + "')")
                .collect(Collectors.joining(", "));
    }

    /** A query that applies those of the settings that the server's release has. */
    String statement() {
        return PostgresJdbc.setConfig(rows, this != REPLICATION);
    }
}
