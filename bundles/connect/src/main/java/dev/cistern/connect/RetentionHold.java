package dev.cistern.connect;

import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves the connector's consumer to the offset that Connect has committed. It has its own thread, because reading that offset
 * waits for the task's open transaction.
 */
final class RetentionHold implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RetentionHold.class);
    private static final long INTERVAL_SECONDS = 2;

    /**
     * How far the task is.
     *
     * @param lastRecord the position of the last record that it has given to Connect, or has found stored
     * @param read a position at or after that, with nothing to deliver in between
     */
    private record Progress(Optional<SourcePosition> lastRecord, SourcePosition read) {}

    private final StoreSession session;
    private final Supplier<Optional<SourcePosition>> committed;
    private final Thread thread = new Thread(this::run, "cistern-retention");
    private volatile Progress progress;
    private long held = -1;

    RetentionHold(
            StoreSession session,
            Supplier<Optional<SourcePosition>> committed,
            Optional<SourcePosition> stored,
            SourcePosition start) {
        this.session = session;
        this.committed = committed;
        progress = new Progress(stored, start);
        thread.setDaemon(true);
        thread.start();
    }

    void recordDelivery(SourcePosition last) {
        progress = new Progress(Optional.of(last), last);
    }

    /** Notes that the records up to a position have nothing for the connector. */
    void recordSkip(SourcePosition read) {
        progress = new Progress(progress.lastRecord, read);
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void run() {
        try {
            while (true) {
                TimeUnit.SECONDS.sleep(INTERVAL_SECONDS);
                advance();
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    /** Connect stores offsets only with records, so while the connector's tables are idle, the consumer moves on alone. */
    private void advance() throws InterruptedException {
        try {
            Progress now = progress;
            Optional<SourcePosition> stored = committed.get();
            SourcePosition safe = stored.equals(now.lastRecord) ? now.read : stored.orElse(null);
            if (safe != null && safe.offset() > held) {
                session.hold(safe);
                held = safe.offset();
            }
        } catch (RuntimeException e) {
            LOG.debug("The consumer's offset was not stored, so retention waits longer", e);
        }
    }
}
