package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Splits a byte stream into events, in place in one buffer. Polling may continue after the end of the stream, for a
 * file that is still growing. Not thread-safe.
 */
public final class EventReader {
    private final InputStream in;
    private final EventParser parser;
    private final LongPredicate hasBytes;
    private final byte[] buffer;
    private int start;
    private int end;
    private @Nullable Event lastEvent;

    /**
     * Reads from a stream that is positioned at the start of an event.
     *
     * @param hasBytes tests whether that many more bytes are available now; a large event is started only once it is
     *     complete
     */
    public EventReader(InputStream in, EventParser parser, LongPredicate hasBytes, byte[] buffer) {
        this.in = in;
        this.parser = parser;
        this.hasBytes = hasBytes;
        this.buffer = buffer;
    }

    /** Returns the next event, or null if the stream does not yet hold all of it. */
    public @Nullable Event poll() throws IOException {
        if (lastEvent != null) {
            lastEvent.finish();
            lastEvent = null;
        }
        if (!fill(Event.HEADER_BYTES)) {
            return null;
        }
        long size = Event.sizeAt(buffer, start);
        int buffered = (int) Math.min(size, buffer.length);
        if (!fill(buffered) || (size > buffered && !hasBytes.test(size - buffered))) {
            return null;
        }
        lastEvent = size > buffered
                ? parser.parseStreamed(buffer, start, buffered, in)
                : parser.parse(buffer, start, buffered);
        start += buffered;
        return lastEvent;
    }

    /** The buffered bytes of an incomplete event, after {@link #poll()} has returned null. */
    public ByteReader incompleteEvent() {
        return new ByteReader(buffer, start, end - start);
    }

    /** Skips bytes. The stream must be at an event boundary before and after. */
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
