package dev.cistern.reader.postgres.snapshot;

import dev.cistern.api.model.TableId;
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

/**
 * Tells snapshots how far the stream has been read, and which running transactions are uncertain: their changes may
 * never arrive from now on, although they are not visible yet. The capture thread writes this state, and the snapshot
 * thread reads it.
 */
public final class WalProgress {

    /**
     * Running transactions that an earlier attempt may have stored, or that may have written to a table before it was
     * published.
     */
    private final Set<Long> uncertain = new HashSet<>();

    /**
     * The transactions that the stream has committed since the last poll. A commit is sent before it becomes visible,
     * and with a synchronous standby long before.
     */
    private long[] committed = new long[1024];

    private int committedCount;
    private boolean firstPoll = true;
    private volatile long passedLsn;
    private volatile Map<NamedOid, Boolean> published = Map.of();

    /** Call this before passing the transaction to {@code Capture.commit}. */
    public synchronized void recordCommit(long xid) {
        if (committedCount == committed.length) {
            committed = Arrays.copyOf(committed, committedCount * 2);
        }
        committed[committedCount++] = xid;
    }

    /** Records that every transaction that ends at or before the LSN has been passed to the store. */
    public void advance(long lsn) {
        passedLsn = lsn;
    }

    /**
     * Forgets the transactions that have ended.
     *
     * @param tablesWithGaps the tables that have just been published. If there are any, and at the first poll, every
     *     running transaction becomes uncertain.
     * @param tables for each included table, whether it is published
     */
    public void poll(PostgresSession session, Set<TableId> tablesWithGaps, Map<NamedOid, Boolean> tables) {
        Set<Long> running = PgLocks.runningTransactions(session);
        synchronized (this) {
            uncertain.addAll(firstPoll || !tablesWithGaps.isEmpty() ? running : uncertainAmong(running));
            uncertain.retainAll(running);
            committedCount = 0;
            firstPoll = false;
        }
        published = tables;
    }

    public boolean hasPassed(long lsn) {
        return passedLsn >= lsn;
    }

    /** Whether a table is published; empty if the table was created or renamed since the last poll. */
    Optional<Boolean> isPublished(NamedOid table) {
        return Optional.ofNullable(published.get(table));
    }

    /** Returns the uncertain transactions among the given running ones. */
    synchronized Set<Long> uncertainAmong(Set<Long> xids) {
        return Stream.concat(
                        uncertain.stream(),
                        Arrays.stream(committed, 0, committedCount).boxed())
                .filter(xids::contains)
                .collect(Collectors.toSet());
    }
}
