package dev.cistern.reader.oceanbase.decode;

import dev.cistern.api.bytes.ByteReader;
import org.jspecify.annotations.Nullable;

/** Iterates over the log messages of one packet. Not thread-safe. */
public final class LogMessageIterator {
    private final ByteReader bytes;
    private final long count;
    private long taken;

    public LogMessageIterator(ByteReader bytes, long count) {
        this.bytes = bytes;
        this.count = count;
    }

    /** Returns the next message, or null after the last. */
    public @Nullable LogMessage poll() {
        if (bytes.hasRemaining() != (taken < count)) {
            throw LogMessage.malformed("A packet does not hold the " + count + " messages that its header states");
        }
        return taken++ < count ? LogMessage.read(bytes) : null;
    }
}
