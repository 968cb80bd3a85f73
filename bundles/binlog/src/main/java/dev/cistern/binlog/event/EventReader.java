package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Splits a stream of bytes into events, in place in one buffer. The stream may grow after it has run dry. */
public final class EventReader {
    private final InputStream in;
    private final EventParser parser;
    private final LongPredicate hasMore;
    private final byte[] buffer;
    private int start;
    private int end;
    private @Nullable Event last;

    /**
     * Starts at an event.
     *
     * @param hasMore whether the stream holds this many further bytes by now; a large event is begun only if it does
     */
    public EventReader(InputStream in, EventParser parser, LongPredicate hasMore, byte[] buffer) {
        this.in = in;
        this.parser = parser;
        this.hasMore = hasMore;
        this.buffer = buffer;
    }

    /** The next event; null if the stream does not hold all of it. */
    public @Nullable Event poll() throws IOException {
        if (last != null) {
            last.finish();
            last = null;
        }
        if (!fill(Event.HEADER_BYTES)) {
            return null;
        }
        long size = Event.sizeAt(buffer, start);
        int atHand = (int) Math.min(size, buffer.length);
        if (!fill(atHand) || (size > atHand && !hasMore.test(size - atHand))) {
            return null;
        }
        last = size > atHand ? parser.parseStart(buffer, start, atHand, in) : parser.parse(buffer, start, atHand);
        start += atHand;
        return last;
    }

    /** What has been read of an event that is not whole. */
    public ByteReader partial() {
        return new ByteReader(buffer, start, end - start);
    }

    /** Steps over bytes between two events. */
    public void skip(long count) throws IOException {
        int buffered = (int) Math.min(count, end - start);
        start += buffered;
        in.skipNBytes(count - buffered);
    }

    private boolean fill(int count) throws IOException {
        if (end - start < count) {
            System.arraycopy(buffer, start, buffer, 0, end - start);
            end -= start;
            start = 0;
            while (end < count) {
                int read = in.read(buffer, end, buffer.length - end);
                if (read < 0) {
                    return false;
                }
                end += read;
            }
        }
        return true;
    }
}
