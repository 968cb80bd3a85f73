package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** MariaDB's compression format for events and column values: a flags byte, the uncompressed length, and zlib data. */
public final class Zlib {
    private static final int LENGTH_BYTES_MASK = 0x07;
    private static final int NO_WRAPPER = 0x08;
    private static final int ZLIB = 0x80;
    /** The best ratio that Deflate can reach. A larger declared length is corrupt, and must not be allocated. */
    private static final int MAX_RATIO = 1032;

    private Zlib() {}

    /** Decompresses all the remaining bytes. */
    public static ByteReader inflate(ByteReader in) {
        int flags = in.u8();
        long length = in.bigEndian(flags & LENGTH_BYTES_MASK);
        if ((flags & 0xF0) != ZLIB || length > (long) MAX_RATIO * in.remaining()) {
            throw CorruptEventException.of("a compressed part has no valid header");
        }
        // The extra byte detects data that is longer than declared.
        byte[] inflated = new byte[Event.reserveHeap(length) + 1];
        Inflater inflater = new Inflater((flags & NO_WRAPPER) != 0);
        try {
            int compressedBytes = in.remaining();
            inflater.setInput(in.array(), in.skip(compressedBytes), compressedBytes);
            if (inflater.inflate(inflated) != length || !inflater.finished()) {
                throw CorruptEventException.of("a compressed part does not have its declared length");
            }
            return new ByteReader(inflated, 0, (int) length);
        } catch (DataFormatException e) {
            throw CorruptEventException.of("a compressed part cannot be decompressed", e);
        } finally {
            inflater.end();
        }
    }
}
