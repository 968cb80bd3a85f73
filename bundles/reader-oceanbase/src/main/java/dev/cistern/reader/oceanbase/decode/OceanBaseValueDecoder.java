package dev.cistern.reader.oceanbase.decode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Temporal;
import dev.cistern.mysql.charset.MySqlCharset;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;

/**
 * Converts the text values of log messages into cells. Not thread-safe.
 *
 * <p>Text that is not valid for its type throws IllegalArgumentException, IndexOutOfBoundsException,
 * ArithmeticException or DateTimeException.
 */
public final class OceanBaseValueDecoder {
    private static final int MAX_DIGITS = 400;
    private static final int RAW_TYPE_CODE = 203;
    private static final int NANO_DIGITS = 9;

    /** A TIMESTAMP arrives as seconds since 1970. The zero date arrives as 0, or as the negative of this number. */
    private static final long ZERO_DATE_SECONDS = 9_223_372_022_400L;

    private final ByteWriter scratch = new ByteWriter();
    private final Temporal time = new Temporal();

    /** Writes one value that is not null. If the column holds text, {@code charset} is its character set. */
    public void write(
            OceanBaseColumn column, LogicalType type, MySqlCharset charset, ByteReader value, CellWriter cells) {
        switch (type) {
            case INTEGER -> cells.integer(Long.parseLong(ascii(value)));
            case UNSIGNED, BITS -> cells.integer(Long.parseUnsignedLong(ascii(value)));
            case FLOAT -> cells.float32(Float.parseFloat(floatText(value)));
            case DOUBLE -> cells.float64(Double.parseDouble(floatText(value)));
            case DECIMAL -> cells.text(decimal(ascii(value), column.scale()));
            case DATE, TIME, DATETIME, INSTANT -> cells.temporal(temporal(type, column.scale(), value));
            case GEOMETRY -> cells.bytes(EwktParser.toWkb(value, scratch.clear()));
            case BINARY ->
                cells.bytes(
                        column.code() == RAW_TYPE_CODE
                                ? scratch.clear().put(HexFormat.of().parseHex(ascii(value)))
                                : scratch.clear().put(value.array(), value.position(), value.remaining()));
            default -> {
                if (charset.needsNoTranscoding()) {
                    cells.bytes(value.array(), value.position(), value.remaining());
                } else {
                    charset.transcoder().transcode(value.array(), value.position(), value.remaining(), scratch.clear());
                    cells.bytes(scratch);
                }
            }
        }
    }

    private static String decimal(String text, int scale) {
        BigDecimal value = new BigDecimal(text);
        Objects.checkIndex(Math.abs(value.scale()), MAX_DIGITS);
        return value.setScale(Math.max(value.scale(), Math.max(0, scale))).toPlainString();
    }

    private Temporal temporal(LogicalType type, int scale, ByteReader in) {
        time.clear();
        in.take(' ');
        boolean negative = in.take('-');
        long first = readDigits(in);
        if (type == LogicalType.TIME) {
            readTime(first, in);
        } else if (in.take('-')) {
            time.date(Math.toIntExact(negative ? -first : first), (int) readDigits(in), (int) readFieldAfter('-', in));
            if (in.take(' ')) {
                readTime(readDigits(in), in);
            }
        } else if (type != LogicalType.INSTANT || (negative && first != ZERO_DATE_SECONDS)) {
            throw new IllegalArgumentException("Expected a date");
        } else if (first > 0 && !negative) {
            time.epochSecond(first);
        }
        readFraction(in, scale);
        if (in.hasRemaining() && type != LogicalType.INSTANT) {
            throw new IllegalArgumentException("Unexpected text after the time");
        }
        if (in.hasRemaining()) {
            time.toUtc(ZoneId.of(ascii(in).strip().split(" ", -1)[0]));
        }
        return negative && type == LogicalType.TIME ? time.negate() : time;
    }

    private void readTime(long hours, ByteReader in) {
        time.time(Math.toIntExact(hours), (int) readFieldAfter(':', in), (int) readFieldAfter(':', in));
    }

    /** Reads the fraction of a second, and pads or trims it to the declared scale. Only zeros are trimmed. */
    private void readFraction(ByteReader in, int scale) {
        int start = in.take('.') ? in.position() : -1;
        long value = start < 0 ? 0 : readDigits(in);
        int count = start < 0 ? 0 : in.position() - start;
        int targetDigits = scale < 0 ? count : Math.min(scale, NANO_DIGITS);
        for (; count > targetDigits && value % 10 == 0; count--) {
            value /= 10;
        }
        for (; count < targetDigits; count++) {
            value *= 10;
        }
        time.fraction(value, count);
    }

    private static long readFieldAfter(char separator, ByteReader in) {
        if (!in.take(separator)) {
            throw new IllegalArgumentException("Expected " + separator);
        }
        return Objects.checkIndex(readDigits(in), 100);
    }

    private static long readDigits(ByteReader in) {
        long value = Objects.checkIndex(in.u8() - '0', 10);
        while (in.hasRemaining() && Character.isDigit(in.array()[in.position()])) {
            value = Math.addExact(Math.multiplyExact(value, 10), in.u8() - '0');
        }
        return value;
    }

    private static String floatText(ByteReader value) {
        String text = ascii(value);
        if (text.toLowerCase(Locale.ROOT).endsWith("inf")) {
            return text.substring(0, text.length() - 3) + "Infinity";
        }
        return text.equalsIgnoreCase("nan") ? "NaN" : text;
    }

    private static String ascii(ByteReader value) {
        return new String(value.array(), value.position(), value.remaining(), ISO_8859_1);
    }
}
