package dev.cistern.api.model;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;

/**
 * The encoding of one value: a header byte, then the value's bytes.
 *
 * <pre>
 * bits 0-5   0 absent, 1 null, 2 a varint length follows, 3 to 63 the length plus 3
 * bit 6      untrusted
 * bit 7      fetched
 * </pre>
 *
 * A cell can be skipped without knowing its type, and equal values have equal bytes.
 */
final class Cell {
    static final int ABSENT = 0;
    static final int NULL = 1;
    static final int UNTRUSTED = 0x40;
    static final int FETCHED = 0x80;
    static final int SIZE_MASK = 0x3F;

    private static final int LONG = 2;
    private static final int SHORT = 3;

    private Cell() {}

    static void putValue(ByteWriter out, byte[] value, int offset, int length) {
        putHeader(out, length);
        out.put(value, offset, length);
    }

    static void putInteger(ByteWriter out, long value) {
        int magnitudeBits = 64 - Long.numberOfLeadingZeros(value ^ (value >> 63));
        putFixed(out, value, value == 0 ? 0 : magnitudeBits / 8 + 1);
    }

    static void putFixed(ByteWriter out, long bits, int length) {
        out.put(SHORT + length).putLittleEndian(bits, length);
    }

    static void putHeader(ByteWriter out, int length) {
        if (length <= SIZE_MASK - SHORT) {
            out.put(SHORT + length);
        } else {
            out.put(LONG).putVarLong(length);
        }
    }

    /** The length of the value whose header byte was just read. */
    static int length(int header, ByteReader in) {
        int size = header & SIZE_MASK;
        return size == LONG ? in.varInt() : Math.max(0, size - SHORT);
    }
}
