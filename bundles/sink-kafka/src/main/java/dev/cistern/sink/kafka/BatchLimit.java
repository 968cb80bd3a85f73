package dev.cistern.sink.kafka;

import java.time.Duration;

/**
 * Limits the size of one Kafka transaction. Under a quota, the producer accepts far more than the brokers can store
 * before the transaction times out. The limit therefore starts small and adapts to the duration of commits. Only the
 * sink's thread uses it.
 */
final class BatchLimit {
    private static final long MIN_BYTES = 16 << 10;
    private static final long INITIAL_BYTES = 256 << 10;
    private static final long MAX_BYTES = 1L << 30;
    private static final Duration TARGET_COMMIT_TIME = Duration.ofSeconds(2);

    private long limitBytes = INITIAL_BYTES;
    private long sentBytes;

    void add(int bytes) {
        sentBytes += bytes;
    }

    boolean isReached() {
        return sentBytes >= limitBytes;
    }

    void adjustAfterCommit(Duration elapsed) {
        if (elapsed.compareTo(TARGET_COMMIT_TIME) > 0) {
            limitBytes = Math.max(MIN_BYTES, sentBytes * TARGET_COMMIT_TIME.toMillis() / elapsed.toMillis());
        } else if (isReached()) {
            limitBytes = Math.min(MAX_BYTES, 2 * limitBytes);
        }
        sentBytes = 0;
    }
}
