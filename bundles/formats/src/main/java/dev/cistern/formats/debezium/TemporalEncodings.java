package dev.cistern.formats.debezium;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Temporal;
import dev.cistern.formats.JsonValues;
import java.time.LocalDate;
import java.time.YearMonth;

/** Encodes dates and times as Debezium does, mostly as days, milliseconds or microseconds since 1970. */
final class TemporalEncodings {
    private static final long MICROS_PER_DAY = 86_400_000_000L;
    private static final int MICRO_DIGITS = 6;
    private static final int MAX_DIGITS = 12;
    /** The last year whose microseconds since 1970 fit a long. */
    private static final int MAX_YEAR = 294_246;

    /** The epoch milliseconds that PostgreSQL's JDBC driver, and so Debezium, uses for {@code infinity}. */
    private static final long INFINITY = 9_223_372_036_825_200_000L;

    private static final long NEGATIVE_INFINITY = -9_223_372_036_832_400_000L;

    @FunctionalInterface
    private interface Writer {
        boolean put(Temporal value, ByteWriter out);
    }

    private TemporalEncodings() {}

    static Encoding of(Column column, LogicalType type, boolean mySql) {
        int digits = column.scale() >= 0 ? column.scale() : mySql ? 0 : MICRO_DIGITS;
        boolean millis = digits <= 3;
        ConnectSchema timestamp = ConnectSchema.INT64.logical(millis ? "time.Timestamp" : "time.MicroTimestamp");
        ConnectSchema zoned = ConnectSchema.STRING.logical("time.ZonedTimestamp");
        return switch (type) {
            case DATE -> dated(ConnectSchema.INT32.logical("time.Date"), column, TemporalEncodings::putDays);
            case TIME ->
                millis && !mySql
                        ? time(ConnectSchema.INT32.logical("time.Time"), 1000)
                        : time(ConnectSchema.INT64.logical("time.MicroTime"), 1);
            case DATETIME -> dated(timestamp, column, (value, out) -> putEpochTime(value, millis, out));
            default -> dated(zoned, column, (value, out) -> putIso(value, digits, out));
        };
    }

    static boolean isZeroDate(Temporal value) {
        return !value.isInfinite() && (value.month() == 0 || value.day() == 0);
    }

    private static Encoding time(ConnectSchema schema, long unitMicros) {
        Temporal temporal = new Temporal();
        return Encoding.alwaysFitting(schema, (row, index, out) -> {
            long micros = microsOfDay(row.temporal(index, temporal));
            out.putDecimal((temporal.isNegative() ? -micros : micros) / unitMicros);
        });
    }

    /** Encodes a type that has a date. A zero date becomes null, or 1970-01-01 in a NOT NULL column. */
    private static Encoding dated(ConnectSchema schema, Column column, Writer writer) {
        Temporal temporal = new Temporal();
        return new Encoding(schema, (row, index, out) -> {
            if (isZeroDate(row.temporal(index, temporal))) {
                if (column.nullable()) {
                    JsonValues.putNull(out);
                    return true;
                }
                temporal.clear().date(1970, 1, 1);
            }
            return (temporal.isInfinite() || isInCalendar(temporal)) && writer.put(temporal, out);
        });
    }

    private static boolean putDays(Temporal value, ByteWriter out) {
        if (!value.isInfinite()) {
            out.putDecimal(days(value));
        }
        return !value.isInfinite();
    }

    private static boolean putEpochTime(Temporal value, boolean millis, ByteWriter out) {
        if (value.isInfinite()) {
            long positive = millis ? INFINITY : Long.MAX_VALUE;
            long negative = millis ? NEGATIVE_INFINITY : Long.MIN_VALUE;
            out.putDecimal(value.isNegative() ? negative : positive);
            return true;
        }
        long micros = days(value) * MICROS_PER_DAY + microsOfDay(value);
        out.putDecimal(millis ? Math.floorDiv(micros, 1000) : micros);
        boolean exact = fraction(value, MAX_DIGITS) % 1_000_000 == 0;
        return exact && value.year() <= MAX_YEAR;
    }

    private static boolean putIso(Temporal value, int digits, ByteWriter out) {
        out.put('"');
        if (!value.isInfinite()) {
            int year = isoYear(value);
            out.putUtf8(year < 0 ? "-" : year > 9999 ? "+" : "");
            value.date(Math.abs(year), value.month(), value.day());
            int digitCount = Math.max(digits, value.fractionDigits());
            value.fraction(fraction(value, digitCount), digitCount);
        }
        value.format(LogicalType.INSTANT, out);
        out.put('"');
        return true;
    }

    private static boolean isInCalendar(Temporal value) {
        return value.day() <= 28 || YearMonth.of(isoYear(value), value.month()).isValidDay(value.day());
    }

    private static long days(Temporal value) {
        return LocalDate.of(isoYear(value), value.month(), value.day()).toEpochDay();
    }

    /** The log stores 1 BC as the year -1, whereas ISO 8601 calls it the year 0. */
    private static int isoYear(Temporal value) {
        return value.year() < 0 ? value.year() + 1 : value.year();
    }

    private static long microsOfDay(Temporal value) {
        return (value.hour() * 3600L + value.minute() * 60L + value.second()) * 1_000_000
                + fraction(value, MICRO_DIGITS);
    }

    private static long fraction(Temporal value, int digits) {
        long fraction = value.fractionValue();
        for (int digitCount = value.fractionDigits();
                digitCount != digits;
                digitCount += digitCount < digits ? 1 : -1) {
            fraction = digitCount < digits ? fraction * 10 : fraction / 10;
        }
        return fraction;
    }
}
