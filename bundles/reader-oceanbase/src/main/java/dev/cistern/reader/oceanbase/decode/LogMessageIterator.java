package dev.cistern.reader.oceanbase.decode;

import dev.cistern.api.bytes.ByteReader;
import org.jspecify.annotations.Nullable;

/** The messages of one packet, taken one by one. */
public final class LogMessageIterator {
    private final ByteReader bytes;
    private final long count;
    private long taken;

    public LogMessageIterator(ByteReader bytes, long count) {
        this.bytes = bytes;
        this.count = count;
    }

    /** Null after the last. */
    public @Nullable LogMessage poll() {
        if (bytes.hasRemaining() != (taken < count)) {
            throw LogMessage.malformed("A packet does not hold the " + count + " messages that it counts");
        }
        return taken++ < count ? LogMessage.read(bytes) : null;
    }
}
