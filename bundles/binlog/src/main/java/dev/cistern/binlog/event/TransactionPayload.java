package dev.cistern.binlog.event;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the events inside one of MySQL's compressed transactions, and decompresses them as a stream. Not thread-safe.
 */
public final class TransactionPayload implements AutoCloseable {
    private static final int END_OF_FIELDS = 0;
    private static final int COMPRESSION = 2;
    private static final int ZSTD = 0;
    private static final int UNCOMPRESSED = 255;

    private final Event outer;
    private final InputStream decompressed;
    private final EventReader events;

    /** The caller must not use the buffer until this payload is closed. */
    public TransactionPayload(Event outer, byte[] buffer) {
        this.outer = outer;
        ByteReader fields = outer.bodyPrefix();
        int start = fields.position();
        int compression = UNCOMPRESSED;
        for (int field = PackedInteger.read(fields); field != END_OF_FIELDS; field = PackedInteger.read(fields)) {
            ByteReader value = fields.slice(PackedInteger.read(fields));
            compression = field == COMPRESSION ? PackedInteger.read(value) : compression;
        }
        if (compression != ZSTD && compression != UNCOMPRESSED) {
            throw CorruptEventException.of("it names the unknown compression " + compression);
        }
        try {
            InputStream compressed = outer.bodyStream();
            compressed.skipNBytes(fields.position() - start);
            decompressed = compression == ZSTD
                    ? new ZstdInputStreamNoFinalizer(compressed, RecyclingBufferPool.INSTANCE)
                    : compressed;
        } catch (IOException e) {
            throw decompressionError(e);
        }
        events = new EventReader(decompressed, EventParser.forPayload(outer.format()), count -> true, buffer);
    }

    /** Returns the next event. After the last one, it verifies the enclosing event's checksum and returns null. */
    public @Nullable Event poll() {
        try {
            Event event = events.poll();
            if (event == null) {
                outer.finish();
                if (events.incompleteEvent().hasRemaining()) {
                    throw CorruptEventException.of("it ends inside one of its events");
                }
            }
            return event;
        } catch (IOException e) {
            throw decompressionError(e);
        }
    }

    /**
     * Verifies the enclosing event before the caller acts on the event that ends the transaction. Returns a copy of
     * that last event, because verification reuses the buffer.
     */
    public Event finishAt(Event last) {
        Event copy = last.copy();
        if (poll() != null) {
            throw CorruptEventException.of("it continues after the end of its transaction");
        }
        return copy;
    }

    @Override
    public void close() {
        try {
            decompressed.close();
        } catch (IOException e) {
            throw decompressionError(e);
        }
    }

    private static CisternException decompressionError(IOException cause) {
        return CorruptEventException.of("it cannot be decompressed", cause);
    }
}
