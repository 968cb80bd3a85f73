package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** MariaDB's compression of events and of column values: a byte of flags, the plain length, then zlib. */
public final class Zlib {
    private static final int LENGTH_BYTES_MASK = 0x07;
    private static final int NO_WRAPPER = 0x08;
    private static final int ZLIB = 0x80;
    /** Deflate cannot do better, so a longer claim is damage and no reason to allocate. */
    private static final int BEST_RATIO = 1032;

    private Zlib() {}

    /** Inflates all that remains. */
    public static ByteReader inflate(ByteReader in) {
        int flags = in.u8();
        long length = in.bigEndian(flags & LENGTH_BYTES_MASK);
        if ((flags & 0xF0) != ZLIB || length > (long) BEST_RATIO * in.remaining()) {
            throw CorruptEventException.of("a compressed part has no valid header");
        }
        // The spare byte shows a part that is longer than it claims.
        byte[] plain = new byte[Event.requireRoomFor(length) + 1];
        Inflater inflater = new Inflater((flags & NO_WRAPPER) != 0);
        try {
            int packed = in.remaining();
            inflater.setInput(in.array(), in.skip(packed), packed);
            if (inflater.inflate(plain) != length || !inflater.finished()) {
                throw CorruptEventException.of("a compressed part is not as long as it claims");
            }
            return new ByteReader(plain, 0, (int) length);
        } catch (DataFormatException e) {
            throw CorruptEventException.of("a compressed part cannot be inflated (" + e.getMessage() + ")")
                    .because(e);
        } finally {
            inflater.end();
        }
    }
}
