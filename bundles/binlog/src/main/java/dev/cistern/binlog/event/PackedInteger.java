package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;

/** MySQL's length-encoded integer. */
public final class PackedInteger {
    private PackedInteger() {}

    public static int read(ByteReader in) {
        int first = in.u8();
        return first < 251 ? first : Math.toIntExact(in.littleEndian(first == 252 ? 2 : first == 253 ? 3 : 8));
    }
}
