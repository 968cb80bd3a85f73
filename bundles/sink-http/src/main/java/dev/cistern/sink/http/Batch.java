package dev.cistern.sink.http;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The body of the next request: a JSON array of the lines that a format renders. A transaction of which the sink delivers
 * nothing is left out. Not thread-safe.
 */
final class Batch {
    private final RecordRenderer renderer;
    private final long maxBytes;
    private final ByteWriter lines = new ByteWriter();
    private @Nullable LogRecord pendingBegin;
    private long lastOffset;

    /** The lines of one request, whose last record has the given offset. */
    @SuppressWarnings("ArrayRecordComponent") // Bodies are never compared or hashed.
    record Body(byte[] json, long lastOffset) {}

    Batch(RecordRenderer renderer, long maxBytes) {
        this.renderer = renderer;
        this.maxBytes = maxBytes;
    }

    /** Adds a record. If it does not fit, the records before it are first passed to {@code full}. */
    void add(LogRecord record, Consumer<Body> full) {
        LogRecord begin = pendingBegin;
        pendingBegin = record.op() == Op.BEGIN ? record.copy() : null;
        if (record.op() != Op.BEGIN && (record.op() != Op.COMMIT || begin == null)) {
            if (begin != null) {
                append(begin, full);
            }
            append(record, full);
        }
    }

    boolean isEmpty() {
        return lines.size() == 0;
    }

    /** Removes all records, of which there must be one. */
    Body take() {
        return take(lines.size());
    }

    private void append(LogRecord record, Consumer<Body> full) {
        int sizeBefore = lines.size();
        renderer.render(record, lines);
        if (sizeBefore > 0 && lines.size() >= maxBytes) {
            full.accept(take(sizeBefore));
        }
        lastOffset = record.offset();
    }

    private Body take(int length) {
        byte[] source = lines.array();
        byte[] json = new byte[length + 1];
        json[0] = '[';
        for (int i = 0; i < length; i++) {
            json[i + 1] = source[i] == '\n' ? (byte) ',' : source[i];
        }
        json[length] = ']';
        byte[] rest = Arrays.copyOfRange(source, length, lines.size());
        lines.clear().put(rest);
        return new Body(json, lastOffset);
    }
}
