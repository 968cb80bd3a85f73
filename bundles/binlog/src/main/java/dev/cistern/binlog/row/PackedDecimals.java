package dev.cistern.binlog.row;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;

/**
 * Decodes MySQL's packed DECIMAL. Groups of nine digits take four big-endian bytes each, and the leftover digits at
 * each outer end form a shorter group. The top bit is flipped, and a negative number has all its bits inverted.
 */
public final class PackedDecimals {
    private static final int GROUP_DIGITS = 9;
    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};

    private PackedDecimals() {}

    static int sizeBytes(int precision, int scale) {
        return bytesFor(precision - scale) + bytesFor(scale);
    }

    /** Appends the number as text, with exactly {@code scale} fractional digits. */
    public static ByteWriter format(ByteReader in, int precision, int scale, ByteWriter out) {
        int start = in.position();
        boolean negative = in.hasRemaining() && in.array()[start] >= 0;
        if (negative) {
            out.put('-');
        }
        boolean significant = false;
        int digitsLeft = precision - scale;
        while (digitsLeft > 0) {
            int digits = (digitsLeft - 1) % GROUP_DIGITS + 1;
            long group = readGroup(in, digits, start, negative);
            if (significant || group != 0) {
                out.putDigits(group, significant ? digits : 1);
                significant = true;
            }
            digitsLeft -= digits;
        }
        if (!significant) {
            out.put('0');
        }
        if (scale > 0) {
            out.put('.');
        }
        for (digitsLeft = scale; digitsLeft > 0; digitsLeft -= GROUP_DIGITS) {
            int digits = Math.min(digitsLeft, GROUP_DIGITS);
            out.putDigits(readGroup(in, digits, start, negative), digits);
        }
        return out;
    }

    private static long readGroup(ByteReader in, int digits, int start, boolean negative) {
        int bits = 8 * BYTES_FOR_DIGITS[digits];
        long signBit = in.position() == start ? 1L << (bits - 1) : 0;
        return in.bigEndian(bits / 8) ^ signBit ^ (negative ? (1L << bits) - 1 : 0);
    }

    private static int bytesFor(int digits) {
        return digits / GROUP_DIGITS * 4 + BYTES_FOR_DIGITS[digits % GROUP_DIGITS];
    }
}
