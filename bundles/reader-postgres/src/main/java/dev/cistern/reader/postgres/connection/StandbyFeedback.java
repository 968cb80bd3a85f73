package dev.cistern.reader.postgres.connection;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides what the server is told of the store's durable position.
 *
 * <p>Under {@code synchronous_standby_names = '*'} any connection that reports a flushed LSN is a synchronous standby, and
 * commits would wait for the store or be released by it. There the store reports only a written LSN. The slot still has to
 * advance, so for an instant it reports as flushed an LSN for which no commit is waiting any more.
 */
public final class StandbyFeedback {
    private static final int MESSAGE_BYTES = 34;

    private volatile long durableLsn;
    private volatile boolean wildcardStandby;
    private volatile long settledLsn;
    private long reportedSettledLsn;

    /** It is settled when the transactions that were running after it became durable have ended. */
    private long candidateLsn;

    private final Set<Long> awaited = new HashSet<>();

    public void durable(long lsn) {
        durableLsn = lsn;
    }

    /** Call it before the stream starts, and then at intervals. */
    public void poll(PostgresSession session) {
        wildcardStandby = session.setting("synchronous_standby_names").contains("*");
        if (wildcardStandby) {
            long durable = durableLsn;
            Set<Long> running = PgLocks.runningTransactions(session);
            awaited.retainAll(running);
            if (awaited.isEmpty()) {
                settledLsn = running.isEmpty() ? durable : candidateLsn;
                candidateLsn = durable;
                awaited.addAll(running);
            }
        }
    }

    /** The status messages to send now, together. */
    List<byte[]> messages() {
        long durable = durableLsn;
        if (!wildcardStandby) {
            return List.of(status(durable, durable));
        }
        long settled = settledLsn;
        boolean advanced = settled > reportedSettledLsn;
        reportedSettledLsn = settled;
        return advanced ? List.of(status(settled, settled), status(durable, 0)) : List.of(status(durable, 0));
    }

    /** Written, flushed and applied; then a clock that the server only displays, and no wish for a reply. */
    private static byte[] status(long written, long flushed) {
        return ByteBuffer.allocate(MESSAGE_BYTES)
                .put((byte) 'r')
                .putLong(written)
                .putLong(flushed)
                .putLong(flushed)
                .array();
    }
}
