package dev.cistern.reader.postgres.connection;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Builds the standby status updates that tell the server the store's durable position.
 *
 * <p>Under {@code synchronous_standby_names = '*'}, any connection that reports a flushed LSN counts as a synchronous
 * standby, so commits would wait for the store or be released by it. In that case the store normally reports only a
 * written LSN. To advance the slot, it briefly reports a settled LSN as flushed: one for which no commit is still
 * waiting.
 *
 * <p>The capture thread calls {@link #poll}, any thread may call {@link #durable}, and {@link #messages} runs under the
 * stream's channel lock.
 */
public final class StandbyFeedback {
    private static final int MESSAGE_BYTES = 34;

    private volatile long durableLsn;
    private volatile boolean wildcardStandby;
    private volatile long settledLsn;
    private long reportedSettledLsn;

    /**
     * The next LSN to settle. It settles once the {@link #awaited} transactions, which were running after it became
     * durable, have ended.
     */
    private long candidateLsn;

    private final Set<Long> awaited = new HashSet<>();

    public void durable(long lsn) {
        durableLsn = lsn;
    }

    /**
     * Reads the server's setting and advances the settled LSN. Call this before the stream starts, and then regularly.
     */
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

    /** The status updates to send now, in one flush. */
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

    /**
     * Layout: 'r', the written, flushed and applied LSNs, the client's time (0; only displayed), and 0 for no reply.
     */
    private static byte[] status(long written, long flushed) {
        return ByteBuffer.allocate(MESSAGE_BYTES)
                .put((byte) 'r')
                .putLong(written)
                .putLong(flushed)
                .putLong(flushed)
                .array();
    }
}
