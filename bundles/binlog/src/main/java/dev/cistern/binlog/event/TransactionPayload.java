package dev.cistern.binlog.event;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The events inside a compressed transaction, inflated one at a time. */
public final class TransactionPayload implements AutoCloseable {
    private static final int END_OF_FIELDS = 0;
    private static final int COMPRESSION = 2;
    private static final int ZSTD = 0;
    private static final int UNCOMPRESSED = 255;

    private final Event outer;
    private final InputStream plain;
    private final EventReader events;

    /** The buffer is this payload's until it is closed. */
    public TransactionPayload(Event outer, byte[] buffer) {
        this.outer = outer;
        ByteReader fields = outer.bodyStart();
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
            InputStream packed = outer.bodyStream();
            packed.skipNBytes(fields.position() - start);
            plain = compression == ZSTD ? new ZstdInputStreamNoFinalizer(packed, RecyclingBufferPool.INSTANCE) : packed;
        } catch (IOException e) {
            throw unreadable(e);
        }
        events = new EventReader(plain, EventParser.forPayload(outer.format()), count -> true, buffer);
    }

    /** The next event; null after the last, once the whole has been checked. */
    public @Nullable Event poll() {
        try {
            Event event = events.poll();
            if (event == null) {
                outer.finish();
                if (events.partial().hasRemaining()) {
                    throw CorruptEventException.of("it ends inside one of its events");
                }
            }
            return event;
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Checks the whole before anything acts on the event that ends the transaction, and returns that event. */
    public Event endWith(Event last) {
        Event kept = last.detached();
        if (poll() != null) {
            throw CorruptEventException.of("it goes on after the end of its transaction");
        }
        return kept;
    }

    @Override
    public void close() {
        try {
            plain.close();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private static CisternException unreadable(IOException cause) {
        return CorruptEventException.of("it cannot be inflated (" + cause.getMessage() + ")")
                .because(cause);
    }
}
