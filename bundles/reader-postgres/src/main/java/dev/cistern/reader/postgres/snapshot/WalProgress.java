package dev.cistern.reader.postgres.snapshot;

import dev.cistern.reader.postgres.connection.PgLocks;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.schema.NamedOid;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How far a reader has come, and which running transactions it cannot vouch for. Its thread writes, and a snapshot's reads. */
public final class WalProgress {

    /** They may have been stored by an earlier attempt, or have written to a table before it was published. */
    private final Set<Long> uncertain = new HashSet<>();

    /** Since the last look. A commit is sent before it shows, and with a synchronous standby long before. */
    private long[] committed = new long[1024];

    private int committedCount;
    private volatile long passedLsn;
    private volatile Map<NamedOid, Boolean> published = Map.of();

    /** This comes before the core gets it. */
    public synchronized void recordCommit(long xid) {
        if (committedCount == committed.length) {
            committed = Arrays.copyOf(committed, committedCount * 2);
        }
        committed[committedCount++] = xid;
    }

    /** The core has every transaction that ends at or before an LSN. */
    public void advance(long lsn) {
        passedLsn = lsn;
    }

    /**
     * Forgets the transactions that have ended.
     *
     * @param allUncertain whether the attempt is new, or a table has just been published
     * @param tables whether each captured table's changes are sent
     */
    public void poll(PostgresSession session, boolean allUncertain, Map<NamedOid, Boolean> tables) {
        Set<Long> running = PgLocks.runningTransactions(session);
        synchronized (this) {
            uncertain.addAll(allUncertain ? running : uncertainAmong(running));
            uncertain.retainAll(running);
            committedCount = 0;
        }
        published = tables;
    }

    public boolean hasPassed(long lsn) {
        return passedLsn >= lsn;
    }

    /** Empty if the table or its name is newer than the last look. */
    Optional<Boolean> isPublished(NamedOid table) {
        return Optional.ofNullable(published.get(table));
    }

    /** Those of some running transactions whose changes will not arrive from now on. */
    synchronized Set<Long> uncertainAmong(Set<Long> xids) {
        return Stream.concat(
                        uncertain.stream(),
                        Arrays.stream(committed, 0, committedCount).boxed())
                .filter(xids::contains)
                .collect(Collectors.toSet());
    }
}
