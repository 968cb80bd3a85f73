package dev.cistern.reader.postgres.connection;

import dev.cistern.common.jdbc.PostgresJdbc;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The server settings for each kind of connection. A pooler shares sessions with applications, so only the replication
 * connection changes settings for longer than one transaction.
 */
enum SessionSettings {
    ORDINARY(Map.of()),

    /**
     * Row security would hide rows that the stream sends. Sorting is disabled so that each chunk uses the key's index
     * instead of sorting the rest of the table.
     */
    SNAPSHOT(Map.of("row_security", "off", "enable_sort", "off", "max_parallel_workers_per_gather", "0")),

    /** The server sends a keepalive at half of {@code wal_sender_timeout}, which wakes an idle reader for its poll. */
    REPLICATION(Map.of("wal_sender_timeout", "10s", "lock_timeout", "0", "idle_session_timeout", "0"));

    private final String rows;

    SessionSettings(Map<String, String> overrides) {
        Map<String, String> values = new TreeMap<>();
        // Never wait long for a lock or a standby, so that the application's statements do not queue behind Cistern's.
        values.putAll(Map.of("lock_timeout", "500ms", "synchronous_commit", "local", "jit", "off"));
        values.putAll(Map.of(
                "statement_timeout", "0", "transaction_timeout", "0", "idle_in_transaction_session_timeout", "0"));
        // These settings fix the text format of values. A role or a database may have other defaults.
        values.putAll(Map.of("search_path", "pg_catalog", "bytea_output", "hex"));
        values.putAll(Map.of("TimeZone", "UTC", "DateStyle", "ISO", "IntervalStyle", "postgres"));
        values.putAll(Map.of("extra_float_digits", "3", "lc_monetary", "C"));
        values.putAll(overrides);
        rows = values.entrySet().stream()
                .map(setting -> "('" + setting.getKey() + "', '" + setting.getValue() + "')")
                .collect(Collectors.joining(", "));
    }

    /** A query that applies the settings, and skips those that the server's version lacks. */
    String statement() {
        return PostgresJdbc.setConfigQuery(rows, this != REPLICATION);
    }
}
