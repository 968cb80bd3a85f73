package dev.cistern.api.model;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Objects;

/**
 * A date, a time or both, as plain fields. The JDK's classes cannot represent some values that databases store, such as
 * zero dates, 31 February, 838 hours or infinity. The fraction keeps the number of digits that the source shows.
 * Mutable so that it can be reused, and not thread-safe.
 */
public final class Temporal {
    private static final int NEGATIVE = 1;
    private static final int INFINITE = 2;

    private int year;
    private int month;
    private int day;
    private int hour;
    private int minute;
    private int second;
    private long fraction;
    private int fractionDigits;
    private int flags;

    /** Sets every field to zero. */
    public Temporal clear() {
        flags = 0;
        return date(0, 0, 0).time(0, 0, 0).fraction(0, 0);
    }

    /** Sets the date. A negative year is before Christ: -1 is 1 BC. */
    public Temporal date(int newYear, int newMonth, int newDay) {
        year = newYear;
        month = Objects.checkIndex(newMonth, 13);
        day = Objects.checkIndex(newDay, 32);
        return this;
    }

    public Temporal time(int newHour, int newMinute, int newSecond) {
        hour = Objects.checkIndex(newHour, 1024);
        minute = Objects.checkIndex(newMinute, 60);
        second = Objects.checkIndex(newSecond, 61);
        return this;
    }

    /** Sets the date and time in UTC from a non-negative number of seconds since 1970. */
    public Temporal epochSecond(long seconds) {
        LocalDate date = LocalDate.ofEpochDay(seconds / 86_400);
        int ofDay = (int) (seconds % 86_400);
        return date(date.getYear(), date.getMonthValue(), date.getDayOfMonth())
                .time(ofDay / 3600, ofDay / 60 % 60, ofDay % 60);
    }

    /** Sets the fractional second to {@code value / 10^digits}, where {@code digits} is at most 12. */
    public Temporal fraction(long value, int digits) {
        fraction = value;
        fractionDigits = Objects.checkIndex(digits, 13);
        return this;
    }

    /** Makes a time span or an infinity negative. */
    public Temporal negate() {
        flags |= NEGATIVE;
        return this;
    }

    public Temporal infinity() {
        clear().flags = INFINITE;
        return this;
    }

    public int year() {
        return year;
    }

    public int month() {
        return month;
    }

    public int day() {
        return day;
    }

    public int hour() {
        return hour;
    }

    public int minute() {
        return minute;
    }

    public int second() {
        return second;
    }

    public long fractionValue() {
        return fraction;
    }

    public int fractionDigits() {
        return fractionDigits;
    }

    public boolean isNegative() {
        return (flags & NEGATIVE) != 0;
    }

    public boolean isInfinite() {
        return (flags & INFINITE) != 0;
    }

    /** Returns the date and time, truncated to nanoseconds. Throws for a date that the JDK cannot represent. */
    public LocalDateTime toLocalDateTime() {
        return LocalDate.of(year < 0 ? year + 1 : year, month, day)
                .atStartOfDay()
                .plusSeconds(hour * 3600L + minute * 60L + second)
                .withNano(BigDecimal.valueOf(fraction, fractionDigits)
                        .movePointRight(9)
                        .intValue());
    }

    /** Interprets the date and time as local to a zone, and converts them to UTC in place. */
    public Temporal toUtc(ZoneId zone) {
        ZonedDateTime utc = toLocalDateTime().atZone(zone).withZoneSameInstant(ZoneOffset.UTC);
        return date(utc.getYear() <= 0 ? utc.getYear() - 1 : utc.getYear(), utc.getMonthValue(), utc.getDayOfMonth())
                .time(utc.getHour(), utc.getMinute(), utc.getSecond());
    }

    /** Writes the parts that {@code type} has, in the style of ISO 8601. */
    public void format(LogicalType type, ByteWriter out) {
        if (isNegative()) {
            out.put('-');
        }
        if (isInfinite()) {
            out.putUtf8("infinity");
            return;
        }
        if (type != LogicalType.TIME) {
            formatDate(out);
        }
        if (type == LogicalType.DATETIME || type == LogicalType.INSTANT) {
            out.put('T');
        }
        if (type != LogicalType.DATE) {
            formatTime(out);
        }
        if (type == LogicalType.INSTANT) {
            out.put('Z');
        }
        if (year < 0) {
            out.putUtf8(" BC");
        }
    }

    private void formatDate(ByteWriter out) {
        out.putDigits(Math.abs(year), 4).putPair('-', month).putPair('-', day);
    }

    private void formatTime(ByteWriter out) {
        out.putDigits(hour, 2).putPair(':', minute).putPair(':', second);
        if (fractionDigits > 0) {
            out.put('.').putDigits(fraction, fractionDigits);
        }
    }

    void encode(ByteWriter out) {
        long date = (long) year << 9 | month << 5 | day;
        out.putSignedVarLong(date << 22 | hour << 12 | minute << 6 | second);
        long rest = fraction << 6 | fractionDigits << 2 | flags;
        if (rest != 0) {
            out.putVarLong(rest);
        }
    }

    Temporal decode(ByteReader in) {
        long whole = in.signedVarLong();
        long rest = in.hasRemaining() ? in.varLong() : 0;
        flags = (int) rest & 3;
        return date((int) (whole >> 31), (int) (whole >> 27) & 15, (int) (whole >> 22) & 31)
                .time((int) (whole >> 12) & 1023, (int) (whole >> 6) & 63, (int) whole & 63)
                .fraction(rest >>> 6, (int) (rest >> 2) & 15);
    }
}
