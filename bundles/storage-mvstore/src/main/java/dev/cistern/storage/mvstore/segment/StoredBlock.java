package dev.cistern.storage.mvstore.segment;

import com.github.luben.zstd.Zstd;
import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableSchema;
import dev.cistern.storage.mvstore.io.Checksums;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A block as a segment holds it.
 *
 * <pre>
 * 0  count:varint  latestTime:zigzag  body  crc32c
 * 1  count:varint  latestTime:zigzag  bodyLength:varint  zstdFrame  crc32c
 * </pre>
 */
public final class StoredBlock {
    private static final int PLAIN = 0;
    private static final int ZSTD = 1;
    private static final int ZSTD_LEVEL = 1;

    /** Less would hardly shrink, and its commit fills a page of the disk anyway. */
    private static final int MIN_COMPRESSED_BYTES = 1 << 10;

    /** Only one huge value makes a block larger, and a further copy of that might not fit the heap. */
    private static final int MAX_COMPRESSED_BYTES = 1 << 20;

    private final Block block;
    private final byte[] bytes;

    private StoredBlock(Block block, byte[] bytes) {
        this.block = block;
        this.bytes = bytes;
    }

    /** Encodes blocks. Not thread-safe. */
    public static final class Encoder {
        private byte[] packed = new byte[0];

        public StoredBlock encode(Block block, boolean compress) {
            ByteReader body = block.body();
            ByteReader frame = compress ? pack(body) : null;
            ByteWriter header = new ByteWriter(32)
                    .put(frame == null ? PLAIN : ZSTD)
                    .putVarLong(block.count())
                    .putSignedVarLong(block.latestTimeMicros());
            if (frame != null) {
                header.putVarLong(body.remaining());
            }
            byte[] bytes = Checksums.seal(block.firstOffset(), header, frame == null ? body : frame);
            return new StoredBlock(block, bytes);
        }

        /** Null unless it saves an eighth, since every reader pays for it. */
        private @Nullable ByteReader pack(ByteReader body) {
            int length = body.remaining();
            if (length < MIN_COMPRESSED_BYTES || length > MAX_COMPRESSED_BYTES) {
                return null;
            }
            int room = (int) withZstd(() -> Zstd.compressBound(length));
            packed = packed.length < room ? new byte[room] : packed;
            int size = (int) withZstd(
                    () -> Zstd.compressByteArray(packed, 0, room, body.array(), body.position(), length, ZSTD_LEVEL));
            return size > length - length / 8 ? null : new ByteReader(packed, 0, size);
        }
    }

    public int sizeBytes() {
        return bytes.length;
    }

    public Block block() {
        return block;
    }

    byte[] bytes() {
        return bytes;
    }

    /** Checks it before it believes anything in it. */
    static Block decode(long firstOffset, byte[] bytes, Map<Integer, TableSchema> schemas) {
        ByteReader in = Checksums.open(firstOffset, bytes);
        int codec = in.u8();
        if (codec != PLAIN && codec != ZSTD) {
            throw new IllegalStateException("unknown codec " + codec + " at offset " + firstOffset);
        }
        return new Block(firstOffset, in.varInt(), in.signedVarLong(), codec == PLAIN ? in : unpack(in), schemas);
    }

    private static ByteReader unpack(ByteReader in) {
        byte[] body = new byte[in.varInt()];
        long size = withZstd(
                () -> Zstd.decompressByteArray(body, 0, body.length, in.array(), in.position(), in.remaining()));
        if (size != body.length) {
            throw new IllegalStateException("a block is shorter than it says");
        }
        return new ByteReader(body);
    }

    private static long withZstd(LongSupplier call) {
        try {
            return call.getAsLong();
        } catch (LinkageError e) {
            throw CisternException.fatal(
                            "Zstandard's native library does not load: " + CisternException.rootOf(e),
                            "Let programs run from " + System.getProperty("java.io.tmpdir")
                                    + " and restart Cistern; compression=none writes without it")
                    .because(e);
        }
    }
}
