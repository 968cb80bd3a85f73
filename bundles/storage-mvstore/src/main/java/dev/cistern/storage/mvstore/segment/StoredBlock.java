package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableSchema;
import dev.cistern.storage.mvstore.io.Checksums;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A block together with its stored form. The first byte is the codec, 0 for none or 1 for Zstandard:
 *
 * <pre>
 * 0  count:varint  latestTime:zigzag  body  crc32c
 * 1  count:varint  latestTime:zigzag  bodyLength:varint  zstdFrame  crc32c
 * </pre>
 */
public final class StoredBlock {
    private static final int PLAIN = 0;
    private static final int ZSTD = 1;

    /** A smaller block would hardly shrink, and its commit occupies a whole disk page anyway. */
    private static final int MIN_COMPRESSED_BYTES = 1 << 10;

    /** Only a huge value makes a block larger than this, and another copy of that value might not fit the heap. */
    private static final int MAX_COMPRESSED_BYTES = 1 << 20;

    private final Block block;
    private final byte[] bytes;

    private StoredBlock(Block block, byte[] bytes) {
        this.block = block;
        this.bytes = bytes;
    }

    /** Encodes blocks. Not thread-safe. */
    public static final class Encoder {
        private byte[] buffer = new byte[0];

        public StoredBlock encode(Block block, boolean compress) {
            ByteReader body = block.body();
            ByteReader frame = compress ? compress(body) : null;
            ByteWriter header = new ByteWriter(32)
                    .put(frame == null ? PLAIN : ZSTD)
                    .putVarLong(block.count())
                    .putSignedVarLong(block.latestTimeMicros());
            if (frame != null) {
                header.putVarLong(body.remaining());
            }
            byte[] bytes = Checksums.append(block.firstOffset(), header, frame == null ? body : frame);
            return new StoredBlock(block, bytes);
        }

        /**
         * Compresses a body. Returns null unless that saves an eighth, because every reader must then decompress it.
         */
        private @Nullable ByteReader compress(ByteReader body) {
            int length = body.remaining();
            if (length < MIN_COMPRESSED_BYTES || length > MAX_COMPRESSED_BYTES) {
                return null;
            }
            int maxBytes = Zstandard.maxFrameBytes(length);
            buffer = buffer.length < maxBytes ? new byte[maxBytes] : buffer;
            int size = Zstandard.compress(body, buffer);
            return size > length - length / 8 ? null : new ByteReader(buffer, 0, size);
        }
    }

    public int sizeBytes() {
        return bytes.length;
    }

    public Block block() {
        return block;
    }

    public byte[] bytes() {
        return bytes;
    }

    /** Verifies and wraps the stored form of a block that another member has encoded. */
    public static StoredBlock of(long firstOffset, byte[] bytes, Map<Integer, TableSchema> schemas) {
        return new StoredBlock(decode(firstOffset, bytes, schemas), bytes);
    }

    /** Like {@link #of}, but it does not decompress the records, so its {@link #block} is a hole with the same offsets and schemas. */
    public static StoredBlock withoutRecords(long firstOffset, byte[] bytes, Map<Integer, TableSchema> schemas) {
        ByteReader header = Checksums.verify(firstOffset, bytes);
        header.u8();
        return new StoredBlock(
                new Block(
                        firstOffset, header.varInt(), header.signedVarLong(), new ByteReader(new byte[] {0}), schemas),
                bytes);
    }

    /** Decodes a stored block. The checksum is verified first, so that no corrupt length is ever used. */
    static Block decode(long firstOffset, byte[] bytes, Map<Integer, TableSchema> schemas) {
        ByteReader in = Checksums.verify(firstOffset, bytes);
        int codec = in.u8();
        if (codec != PLAIN && codec != ZSTD) {
            throw new IllegalStateException("unknown codec " + codec + " at offset " + firstOffset);
        }
        return new Block(firstOffset, in.varInt(), in.signedVarLong(), codec == PLAIN ? in : decompress(in), schemas);
    }

    private static ByteReader decompress(ByteReader in) {
        byte[] body = new byte[in.varInt()];
        if (Zstandard.decompress(in, body) != body.length) {
            throw new IllegalStateException("a block is shorter than its stored length");
        }
        return new ByteReader(body);
    }
}
