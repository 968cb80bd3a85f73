package dev.cistern.storage.mvstore.disk;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.TableSchema;
import java.util.Map;

/**
 * Consecutive records, stored once under the first one's offset. Immutable.
 *
 * <pre>
 * codec:byte  count:varint  latestTime:zigzag  length:varint context  (length:varint record)*  crc32c
 * </pre>
 *
 * The context repeats the {@code begin} record if the block starts inside a transaction. The latest time is the
 * greatest commit time in the log up to here, which never falls although commit times may. A block that holds a
 * {@code commit} ends with one, so the log's visible end is always the end of a block.
 */
public final class Block {
    /** Large enough that MVStore's cost per entry does not count, small enough to read for one record. */
    public static final int TARGET_BYTES = 64 << 10;

    static final int UNCOMPRESSED = 0;

    private final long firstOffset;
    private final byte[] stored;
    private final Map<Integer, TableSchema> schemas;
    private final int count;
    private final long latestTimeMicros;
    private final int contextStart;
    private final int contextLength;
    private final int recordsLength;

    Block(long firstOffset, byte[] stored, Map<Integer, TableSchema> schemas) {
        this.firstOffset = firstOffset;
        this.stored = stored;
        this.schemas = schemas;
        ByteReader in = Checksums.contents(stored);
        int codec = in.u8();
        if (codec != UNCOMPRESSED) {
            throw new IllegalStateException("unknown codec " + codec + " at offset " + firstOffset);
        }
        count = in.varInt();
        latestTimeMicros = in.signedVarLong();
        contextLength = in.varInt();
        contextStart = in.skip(contextLength);
        recordsLength = in.remaining();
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

    public int sizeBytes() {
        return stored.length;
    }

    /** Empty if the block starts with a {@code begin}. */
    public ByteReader context() {
        return new ByteReader(stored, contextStart, contextLength);
    }

    public ByteReader records() {
        return new ByteReader(stored, contextStart + contextLength, recordsLength);
    }

    /** At least the schemas that its records use. */
    public Map<Integer, TableSchema> schemas() {
        return schemas;
    }

    byte[] stored() {
        return stored;
    }
}
