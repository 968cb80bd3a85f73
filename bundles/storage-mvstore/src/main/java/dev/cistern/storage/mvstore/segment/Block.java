package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.TableSchema;
import java.util.Map;

/**
 * An immutable run of consecutive records, stored as one value under the first record's offset. The body is:
 *
 * <pre>
 * length:varint context  (length:varint record)*
 * </pre>
 *
 * The context repeats the {@code begin} record if the block starts inside a transaction. The latest time is the
 * greatest commit time in the log up to this block, so it never decreases even though commit times may. A block that
 * contains a {@code commit} also ends with one, so the log's visible end is always the end of a block. A block with a
 * count but no records is a hole, which stands for offsets that a repair found to be lost.
 */
public final class Block {
    /** Large enough that MVStore's overhead per entry is negligible, and small enough to load for a single record. */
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

    /** Returns the uncompressed size of the body. */
    public int sizeBytes() {
        return bodyLength;
    }

    /** Returns the {@code begin} record of the transaction that the block continues; empty if it continues none. */
    public ByteReader context() {
        ByteReader body = body();
        return body.slice(body.varInt());
    }

    public ByteReader records() {
        ByteReader body = body();
        body.skip(body.varInt());
        return body;
    }

    /** Returns schemas by id, including at least those that the block's records use. */
    public Map<Integer, TableSchema> schemas() {
        return schemas;
    }

    /**
     * Returns a block with a range of the records. The range must start at this block's start or at a {@code begin}.
     */
    public Block slice(long from, long to) {
        if (from == firstOffset && to == nextOffset()) {
            return this;
        }
        BlockBuilder slice = new BlockBuilder();
        slice.start(from, latestTimeMicros, from == firstOffset ? context() : new ByteReader());
        ByteReader records = records();
        for (long offset = firstOffset; offset < to; offset++) {
            int length = records.varInt();
            int start = records.skip(length);
            if (offset >= from) {
                slice.add(data, start, length);
            }
        }
        return slice.build();
    }

    public int count() {
        return count;
    }

    ByteReader body() {
        return new ByteReader(data, bodyStart, bodyLength);
    }
}
