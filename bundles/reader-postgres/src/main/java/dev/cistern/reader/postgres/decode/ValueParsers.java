package dev.cistern.reader.postgres.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Temporal;
import java.util.HexFormat;

/** Parses values in the text format that the session's settings select: ISO dates, UTC, and hex for bytea. */
final class ValueParsers {
    private static final byte[] INFINITY = "infinity".getBytes(UTF_8);
    private static final byte[] UTC = "+00".getBytes(UTF_8);
    private static final byte[] BEFORE_CHRIST = " BC".getBytes(UTF_8);
    private static final byte[] HEX_PREFIX = "\\x".getBytes(UTF_8);

    private ValueParsers() {}

    static ValueParser of(Column column, char delimiter) {
        LogicalType element = column.elementType();
        return element == null ? scalar(column.type()) : new ArrayParser(scalar(element), delimiter);
    }

    private static ValueParser scalar(LogicalType type) {
        return switch (type) {
            case BOOLEAN -> (text, out) -> out.integer(text.u8() == 't' ? 1 : 0);
            // The digits of Long.MIN_VALUE overflow to Long.MIN_VALUE, which negation leaves unchanged.
            case INTEGER -> (text, out) -> out.integer(text.take('-') ? -digits(text) : digits(text));
            case FLOAT -> (text, out) -> out.float32(Float.parseFloat(text.utf8(text.remaining())));
            case DOUBLE -> (text, out) -> out.float64(Double.parseDouble(text.utf8(text.remaining())));
            case BINARY -> {
                ByteWriter bytes = new ByteWriter(0);
                yield (text, out) -> {
                    out.bytes(hex(text, bytes));
                    bytes.clear();
                };
            }
            case DATE, TIME, DATETIME, INSTANT -> {
                Temporal value = new Temporal();
                yield (text, out) -> out.temporal(temporal(type, text, value.clear()));
            }
            default -> (text, out) -> out.bytes(text.array(), text.position(), text.remaining());
        };
    }

    private static ByteWriter hex(ByteReader text, ByteWriter bytes) {
        require(text.take(HEX_PREFIX));
        while (text.hasRemaining()) {
            bytes.put(HexFormat.fromHexDigit(text.u8()) << 4 | HexFormat.fromHexDigit(text.u8()));
        }
        return bytes;
    }

    private static Temporal temporal(LogicalType type, ByteReader text, Temporal into) {
        boolean negative = text.take('-');
        if (negative || text.take(INFINITY)) {
            return negative ? into.infinity().negate() : into.infinity();
        }
        if (type != LogicalType.TIME) {
            into.date((int) digits(text), numberAfter('-', text), numberAfter('-', text));
        }
        if (type != LogicalType.DATE) {
            int hour = type == LogicalType.TIME ? (int) digits(text) : numberAfter(' ', text);
            into.time(hour, numberAfter(':', text), numberAfter(':', text));
            if (text.take('.')) {
                int start = text.position();
                into.fraction(digits(text), text.position() - start);
            }
        }
        require(type != LogicalType.INSTANT || text.take(UTC));
        if (text.take(BEFORE_CHRIST)) {
            into.date(-into.year(), into.month(), into.day());
        }
        require(!text.hasRemaining());
        return into;
    }

    private static int numberAfter(char separator, ByteReader text) {
        require(text.take(separator));
        return (int) digits(text);
    }

    private static long digits(ByteReader text) {
        byte[] data = text.array();
        int start = text.position();
        int end = start + text.remaining();
        int at = start;
        long value = 0;
        while (at < end && data[at] >= '0' && data[at] <= '9') {
            value = value * 10 + (data[at++] - '0');
        }
        require(at > start);
        text.skip(at - start);
        return value;
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new IllegalArgumentException("a value is not in the form of its type");
        }
    }
}
