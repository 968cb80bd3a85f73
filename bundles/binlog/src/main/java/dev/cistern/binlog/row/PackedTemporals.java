package dev.cistern.binlog.row;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Temporal;
import java.util.Objects;

/**
 * Decodes MySQL's packed dates and times. To avoid allocation, each method fills the given {@link Temporal} and returns
 * it. The "old" formats are those from before MySQL 5.6.4.
 */
public final class PackedTemporals {
    private static final int MICROS_BITS = 24;
    private static final int[] POWERS_OF_TEN = {1, 10, 100, 1000, 10_000, 100_000, 1_000_000};

    private static final int[] OLD_TIME_BYTES = {3, 4, 4, 5, 5, 5, 6};
    private static final int[] OLD_DATETIME_BYTES = {8, 6, 6, 7, 7, 7, 8};

    /** MariaDB's old fractional TIME counts from -839:00:00. */
    private static final long OLD_TIME_OFFSET_SECONDS = 839 * 3600;

    private PackedTemporals() {}

    static int fractionBytes(int scale) {
        return (scale + 1) / 2;
    }

    public static Temporal date(ByteReader in, Temporal into) {
        int packed = (int) in.littleEndian(3);
        return into.clear().date(packed >> 9, packed >> 5 & 15, packed & 31);
    }

    public static Temporal dateTime(ByteReader in, int scale, Temporal into) {
        unpackDateTime(in.bigEndian(5) - (1L << 39), into);
        return withFraction(unpad(in.bigEndian(fractionBytes(scale)), scale), scale, into);
    }

    public static Temporal timestamp(long epochSecond, ByteReader in, int scale, Temporal into) {
        return instant(epochSecond, unpad(in.bigEndian(fractionBytes(scale)), scale), scale, into);
    }

    /**
     * A negative TIME is complemented together with its fraction, so the bias is subtracted from both as one number.
     */
    public static Temporal time(ByteReader in, int scale, Temporal into) {
        int fractionBits = 8 * fractionBytes(scale);
        long signed = in.bigEndian(3 + fractionBytes(scale)) - (1L << (23 + fractionBits));
        long magnitude = Math.abs(signed);
        unpackTime(magnitude >> fractionBits, signed < 0, into);
        return withFraction(unpad(magnitude & ((1L << fractionBits) - 1), scale), scale, into);
    }

    static int oldTimeBytes(int scale) {
        return OLD_TIME_BYTES[scale];
    }

    static int oldDateTimeBytes(int scale) {
        return OLD_DATETIME_BYTES[scale];
    }

    /**
     * Only MariaDB has fractions in the old formats. It stores such a TIME as a big-endian count of the smallest unit.
     */
    public static Temporal oldTime(ByteReader in, int scale, Temporal into) {
        if (scale > 0) {
            long units = in.bigEndian(oldTimeBytes(scale)) - OLD_TIME_OFFSET_SECONDS * POWERS_OF_TEN[scale];
            timeOfUnits(Math.abs(units), scale, into.clear());
            return units < 0 ? into.negate() : into;
        }
        int signed = (int) in.signedLittleEndian(3);
        decimalTime(Math.abs(signed), into.clear());
        return signed < 0 ? into.negate() : into;
    }

    public static Temporal oldTimestamp(ByteReader in, int scale, Temporal into) {
        long epochSecond = scale == 0 ? in.littleEndian(4) : in.bigEndian(4);
        return instant(epochSecond, in.bigEndian(fractionBytes(scale)), scale, into);
    }

    public static Temporal oldDateTime(ByteReader in, int scale, Temporal into) {
        if (scale > 0) {
            long units = in.bigEndian(oldDateTimeBytes(scale));
            long unitsPerDay = 86_400L * POWERS_OF_TEN[scale];
            int days = (int) (units / unitsPerDay);
            return timeOfUnits(
                    units % unitsPerDay, scale, into.clear().date(days / 32 / 13, days / 32 % 13, days % 32));
        }
        long digits = in.littleEndian(8);
        int date = (int) (digits / 1_000_000);
        return decimalTime((int) (digits % 1_000_000), into.clear().date(date / 10_000, date / 100 % 100, date % 100));
    }

    /** Decodes a date or time inside a JSON document. */
    static Temporal fromJson(long packed, boolean isTime, Temporal into) {
        long magnitude = Math.abs(packed);
        if (isTime) {
            unpackTime(magnitude >> MICROS_BITS, packed < 0, into);
        } else {
            unpackDateTime(magnitude >> MICROS_BITS, into);
        }
        return into.fraction(magnitude & ((1 << MICROS_BITS) - 1), 6);
    }

    private static void unpackDateTime(long packed, Temporal into) {
        int months = (int) (packed >> 22);
        unpackTime(packed & ((1 << 17) - 1), false, into);
        into.date(months / 13, months % 13, (int) (packed >> 17) & 31);
    }

    private static void unpackTime(long packed, boolean negative, Temporal into) {
        into.clear().time((int) (packed >> 12), (int) (packed >> 6) & 63, (int) packed & 63);
        if (negative) {
            into.negate();
        }
    }

    private static Temporal timeOfUnits(long units, int scale, Temporal into) {
        int seconds = (int) (units / POWERS_OF_TEN[scale]);
        return into.time(seconds / 3600, seconds / 60 % 60, seconds % 60).fraction(units % POWERS_OF_TEN[scale], scale);
    }

    private static Temporal decimalTime(int digits, Temporal into) {
        return into.time(digits / 10_000, digits / 100 % 100, digits % 100);
    }

    private static Temporal instant(long epochSecond, long fraction, int scale, Temporal into) {
        into.clear();
        // A value of 0 is the zero date, not 1970. MariaDB can store the later fractions of 1970's first second.
        if (epochSecond != 0 || fraction != 0) {
            into.epochSecond(epochSecond);
        }
        return withFraction(fraction, scale, into);
    }

    /** The current formats store an even number of fractional digits, so an odd scale is padded with a zero. */
    private static long unpad(long storedFraction, int scale) {
        return scale % 2 == 0 ? storedFraction : storedFraction / 10;
    }

    private static Temporal withFraction(long fraction, int scale, Temporal into) {
        return into.fraction(Objects.checkIndex(fraction, POWERS_OF_TEN[scale]), scale);
    }
}
