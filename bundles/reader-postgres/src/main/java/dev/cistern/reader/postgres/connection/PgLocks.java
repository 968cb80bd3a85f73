package dev.cistern.reader.postgres.connection;

import java.util.Set;

/**
 * Finds running transactions in {@code pg_locks}. A transaction releases its locks only after its commit is visible.
 */
public final class PgLocks {
    private static final String RUNNING =
            "SELECT transactionid::text::bigint FROM pg_locks WHERE locktype = 'transactionid'";

    /**
     * Walks the partitions through {@code pg_inherits}, because {@code pg_partition_tree} would wait for table locks.
     */
    private static final String WRITERS = """
            WITH RECURSIVE locks AS MATERIALIZED (SELECT * FROM pg_locks WHERE granted),
            tree (oid) AS (
              SELECT ?::oid
              UNION SELECT p.oid FROM tree JOIN pg_inherits i ON i.inhparent = tree.oid
                JOIN pg_class p ON p.oid = i.inhrelid AND p.relispartition)
            SELECT own.transactionid::text::bigint FROM locks own JOIN locks held USING (virtualtransaction)
            WHERE own.locktype = 'transactionid' AND held.locktype = 'relation'
              AND held.mode IN ('RowExclusiveLock', 'AccessExclusiveLock')
              AND held.database = (SELECT oid FROM pg_database WHERE datname = current_database())
              AND held.relation IN (SELECT oid FROM tree)""";

    private PgLocks() {}

    public static Set<Long> runningTransactions(PostgresSession session) {
        return Set.copyOf(session.queryRows(RUNNING, row -> row.getLong(1)));
    }

    /** The running transactions that have written to a table or to its partitions. */
    public static Set<Long> writersOf(PostgresSession session, long oid) {
        return Set.copyOf(session.queryRows(WRITERS, row -> row.getLong(1), oid));
    }
}
