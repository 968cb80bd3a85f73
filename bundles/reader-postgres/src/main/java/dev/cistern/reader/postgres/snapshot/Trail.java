package dev.cistern.reader.postgres.snapshot;

import dev.cistern.reader.postgres.server.Sql;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How far a reader has come, and which running transactions it cannot vouch for. Its thread writes, and a snapshot's reads. */
public final class Trail {
    private static final String RUNNING =
            "SELECT transactionid::text::bigint FROM pg_locks WHERE locktype = 'transactionid'";

    /** They may have been stored by an earlier attempt, or have written to a table before it was published. */
    private final Set<Long> doubtful = new HashSet<>();

    /** Since the last look. A commit is sent before it shows, and with a synchronous standby long before. */
    private long[] committed = new long[1024];

    private int count;
    private volatile long passedLsn;
    private volatile Map<Long, Boolean> published = Map.of();

    /** This comes before the core gets it. */
    public synchronized void commit(long xid) {
        if (count == committed.length) {
            committed = Arrays.copyOf(committed, count * 2);
        }
        committed[count++] = xid;
    }

    /** The core has every transaction that ends at or before an LSN. */
    public void pass(long lsn) {
        passedLsn = lsn;
    }

    /**
     * Forgets the transactions that have ended.
     *
     * @param doubtAll whether the attempt is new, or a table has just been published
     * @param tables whether each table's changes are sent, by its oid
     */
    public void review(Sql sql, boolean doubtAll, Map<Long, Boolean> tables) {
        Set<Long> running = new HashSet<>(sql.rows(RUNNING, row -> row.getLong(1)));
        synchronized (this) {
            doubtful.addAll(doubtAll ? running : doubtfulAmong(running));
            doubtful.retainAll(running);
            count = 0;
        }
        published = tables;
    }

    boolean hasPassed(long lsn) {
        return passedLsn >= lsn;
    }

    /** Empty if the table is newer than the last look. */
    Optional<Boolean> isPublished(long oid) {
        return Optional.ofNullable(published.get(oid));
    }

    /** Those of some running transactions whose changes will not arrive from now on. */
    synchronized Set<Long> doubtfulAmong(Set<Long> xids) {
        return Stream.concat(
                        doubtful.stream(), Arrays.stream(committed, 0, count).boxed())
                .filter(xids::contains)
                .collect(Collectors.toSet());
    }
}
