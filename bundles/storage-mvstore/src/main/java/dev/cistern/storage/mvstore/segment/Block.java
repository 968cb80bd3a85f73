package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.TableSchema;
import java.util.Map;

/**
 * Consecutive records, stored once under the first one's offset. Immutable. Its body is:
 *
 * <pre>
 * length:varint context  (length:varint record)*
 * </pre>
 *
 * The context repeats the {@code begin} record if the block starts inside a transaction. The latest time is the
 * greatest commit time in the log up to here, which never falls although commit times may. A block that holds a
 * {@code commit} ends with one, so the log's visible end is always the end of a block. A block with a count but no
 * records is a hole: it stands for offsets that a repair found lost.
 */
public final class Block {
    /** Large enough that MVStore's cost per entry does not count, small enough to read for one record. */
    public static final int TARGET_BYTES = 64 << 10;

    private final long firstOffset;
    private final int count;
    private final long latestTimeMicros;
    private final byte[] data;
    private final int bodyStart;
    private final int bodyLength;
    private final Map<Integer, TableSchema> schemas;

    Block(long firstOffset, int count, long latestTimeMicros, ByteReader body, Map<Integer, TableSchema> schemas) {
        this.firstOffset = firstOffset;
        this.count = count;
        this.latestTimeMicros = latestTimeMicros;
        this.schemas = schemas;
        data = body.array();
        bodyStart = body.position();
        bodyLength = body.remaining();
    }

    static Block hole(long firstOffset, int count, long latestTimeMicros) {
        return new Block(firstOffset, count, latestTimeMicros, new ByteReader(new byte[] {0}), Map.of());
    }

    public boolean isHole() {
        return !records().hasRemaining();
    }

    public long firstOffset() {
        return firstOffset;
    }

    public long nextOffset() {
        return firstOffset + count;
    }

    public long latestTimeMicros() {
        return latestTimeMicros;
    }

    /** In memory. */
    public int sizeBytes() {
        return bodyLength;
    }

    /** Empty if the block starts with a {@code begin}. */
    public ByteReader context() {
        ByteReader body = body();
        return body.slice(body.varInt());
    }

    public ByteReader records() {
        ByteReader body = body();
        body.skip(body.varInt());
        return body;
    }

    /** At least the schemas that its records use. */
    public Map<Integer, TableSchema> schemas() {
        return schemas;
    }

    /** The records of a range, which starts with this block or with a {@code begin}. */
    public Block part(long from, long to) {
        if (from == firstOffset && to == nextOffset()) {
            return this;
        }
        BlockBuilder part = new BlockBuilder();
        part.start(from, latestTimeMicros, from == firstOffset ? context() : new ByteReader());
        ByteReader records = records();
        for (long offset = firstOffset; offset < to; offset++) {
            int length = records.varInt();
            int start = records.skip(length);
            if (offset >= from) {
                part.add(data, start, length);
            }
        }
        return part.build();
    }

    public int count() {
        return count;
    }

    ByteReader body() {
        return new ByteReader(data, bodyStart, bodyLength);
    }
}
