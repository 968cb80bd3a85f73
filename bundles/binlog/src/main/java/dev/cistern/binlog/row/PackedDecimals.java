package dev.cistern.binlog.row;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;

/**
 * MySQL's packed DECIMAL: big-endian groups of nine digits, with a shorter group at each outer end. The top bit is
 * flipped, and a negative number has all its bits inverted.
 */
public final class PackedDecimals {
    private static final int GROUP_DIGITS = 9;
    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};

    private PackedDecimals() {}

    static int sizeBytes(int precision, int scale) {
        return bytesFor(precision - scale) + bytesFor(scale);
    }

    /** Appends the number's text, with all digits of its scale. */
    public static ByteWriter format(ByteReader in, int precision, int scale, ByteWriter out) {
        int start = in.position();
        boolean negative = in.hasRemaining() && in.array()[start] >= 0;
        if (negative) {
            out.put('-');
        }
        boolean significant = false;
        int left = precision - scale;
        while (left > 0) {
            int digits = (left - 1) % GROUP_DIGITS + 1;
            long group = group(in, digits, start, negative);
            if (significant || group != 0) {
                out.putDigits(group, significant ? digits : 1);
                significant = true;
            }
            left -= digits;
        }
        if (!significant) {
            out.put('0');
        }
        if (scale > 0) {
            out.put('.');
        }
        for (left = scale; left > 0; left -= GROUP_DIGITS) {
            int digits = Math.min(left, GROUP_DIGITS);
            out.putDigits(group(in, digits, start, negative), digits);
        }
        return out;
    }

    private static long group(ByteReader in, int digits, int start, boolean negative) {
        int bits = 8 * BYTES_FOR_DIGITS[digits];
        long signBit = in.position() == start ? 1L << (bits - 1) : 0;
        return in.bigEndian(bits / 8) ^ signBit ^ (negative ? (1L << bits) - 1 : 0);
    }

    private static int bytesFor(int digits) {
        return digits / GROUP_DIGITS * 4 + BYTES_FOR_DIGITS[digits % GROUP_DIGITS];
    }
}
