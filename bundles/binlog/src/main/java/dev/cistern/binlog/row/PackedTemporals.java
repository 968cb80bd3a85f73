package dev.cistern.binlog.row;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Temporal;
import java.util.Objects;

/** MySQL's packed dates and times. Each method fills the given value and returns it. */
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
        wholeDateTime(in.bigEndian(5) - (1L << 39), into);
        return fraction(in.bigEndian(fractionBytes(scale)), scale, into);
    }

    public static Temporal timestamp(long epochSecond, ByteReader in, int scale, Temporal into) {
        long fraction = in.bigEndian(fractionBytes(scale));
        into.clear();
        // 0 is the zero date, not 1970. MariaDB can store the rest of that year's first second.
        if (epochSecond != 0 || fraction != 0) {
            into.epochSecond(epochSecond);
        }
        return fraction(fraction, scale, into);
    }

    /** A negative span is complemented together with its fraction, so the offset comes off the whole. */
    public static Temporal time(ByteReader in, int scale, Temporal into) {
        int fractionBits = 8 * fractionBytes(scale);
        long signed = in.bigEndian(3 + fractionBytes(scale)) - (1L << (23 + fractionBits));
        long magnitude = Math.abs(signed);
        wholeTime(magnitude >> fractionBits, signed < 0, into);
        return fraction(magnitude & ((1L << fractionBits) - 1), scale, into);
    }

    static int oldTimeBytes(int scale) {
        return OLD_TIME_BYTES[scale];
    }

    static int oldDateTimeBytes(int scale) {
        return OLD_DATETIME_BYTES[scale];
    }

    /** Only MariaDB has the old types with a fraction, which it stores as one big-endian count of the smallest unit. */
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
        long fraction = in.bigEndian(fractionBytes(scale));
        into.clear();
        if (epochSecond != 0 || fraction != 0) {
            into.epochSecond(epochSecond);
        }
        return into.fraction(Objects.checkIndex(fraction, POWERS_OF_TEN[scale]), scale);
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

    /** A date or time inside a JSON document. */
    static Temporal inJson(long packed, boolean isTime, Temporal into) {
        long magnitude = Math.abs(packed);
        if (isTime) {
            wholeTime(magnitude >> MICROS_BITS, packed < 0, into);
        } else {
            wholeDateTime(magnitude >> MICROS_BITS, into);
        }
        return into.fraction(magnitude & ((1 << MICROS_BITS) - 1), 6);
    }

    private static void wholeDateTime(long packed, Temporal into) {
        int months = (int) (packed >> 22);
        wholeTime(packed & ((1 << 17) - 1), false, into);
        into.date(months / 13, months % 13, (int) (packed >> 17) & 31);
    }

    private static void wholeTime(long packed, boolean negative, Temporal into) {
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

    /** A fraction is stored with an even number of digits. */
    private static Temporal fraction(long stored, int scale, Temporal into) {
        return into.fraction(Objects.checkIndex(scale % 2 == 0 ? stored : stored / 10, POWERS_OF_TEN[scale]), scale);
    }
}
