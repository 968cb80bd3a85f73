package dev.cistern.reader.mysql.snapshot;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Temporal;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.charset.Transcoder;
import dev.cistern.mysql.sql.Identifiers;

/**
 * Converts the text values that {@code SELECT} returns into the same cells that the binlog decoder writes for those
 * values. Not thread-safe.
 */
final class TextRowDecoder {
    /** Writes the cell for one value that is not null. */
    @FunctionalInterface
    interface Parser {
        void parse(ByteReader text, CellWriter out);
    }

    private final ByteWriter scratch = new ByteWriter(64);
    private final Temporal temporal = new Temporal();

    /**
     * The expression that selects a column without loss. The server prints a FLOAT with only six digits and rounds to a
     * declared scale, but prints a computed DOUBLE in full.
     */
    static String selectExpression(Column column) {
        return Identifiers.quote(column.name()) + (isFloatingPoint(column) ? " * 1e0" : "");
    }

    /** As {@link #selectExpression}. MariaDB prints negative zero without its sign, which only ATAN2 reveals. */
    static String mariaDbSelectExpression(Column column) {
        return isFloatingPoint(column)
                ? "IF(%1$s = 0 AND ATAN2(%1$s, -1) < 0, '-0', %1$s)".formatted(selectExpression(column))
                : selectExpression(column);
    }

    static boolean isFloatingPoint(Column column) {
        return column.type() == LogicalType.FLOAT || column.type() == LogicalType.DOUBLE;
    }

    Parser parser(Column column, MySqlCharset charset, boolean inKey) {
        LogicalType type = column.type();
        return switch (type) {
            // Overflow is intended: it yields the bits of a large unsigned value, and Long.MIN_VALUE.
            case INTEGER, UNSIGNED -> (text, out) -> out.integer(text.take('-') ? -readDigits(text) : readDigits(text));
            case BITS -> (text, out) -> out.integer(text.bigEndian(text.remaining()));
            case FLOAT -> (text, out) -> out.float32((float) Double.parseDouble(text.utf8(text.remaining())));
            case DOUBLE -> (text, out) -> out.float64(Double.parseDouble(text.utf8(text.remaining())));
            case DECIMAL -> TextRowDecoder::decimal;
            case DATE, TIME, DATETIME, INSTANT -> (text, out) -> out.temporal(temporal(type, text));
            case JSON -> this::json;
            default -> text(charset, inKey);
        };
    }

    private Parser text(MySqlCharset charset, boolean inKey) {
        if (charset.needsNoTranscoding()) {
            return (text, out) -> out.bytes(text.array(), text.position(), text.remaining());
        }
        Transcoder transcoder = inKey ? charset.transcoder().forKeys() : charset.transcoder();
        return (text, out) -> {
            transcoder.transcode(text.array(), text.position(), text.remaining(), scratch.clear());
            out.bytes(scratch);
        };
    }

    /** Escapes the line breaks that MySQL 5.7 leaves in base64 values, where they are invalid JSON. */
    private void json(ByteReader text, CellWriter out) {
        byte[] data = text.array();
        int start = text.position();
        int end = start + text.remaining();
        scratch.clear();
        for (int at = start; at < end; at++) {
            if (data[at] == '\n') {
                scratch.put(data, start, at - start).put('\\').put('n');
                start = at + 1;
            }
        }
        out.bytes(scratch.put(data, start, end - start));
    }

    /** Strips the leading zeros that ZEROFILL adds. */
    private static void decimal(ByteReader text, CellWriter out) {
        while (text.remaining() > 1 && text.isAt('0') && text.array()[text.position() + 1] != '.') {
            text.skip(1);
        }
        out.bytes(text.array(), text.position(), text.remaining());
    }

    private Temporal temporal(LogicalType type, ByteReader text) {
        temporal.clear();
        if (text.take('-')) {
            temporal.negate();
        }
        if (type != LogicalType.TIME) {
            temporal.date(readField(text), readField(text), readField(text));
        }
        if (type != LogicalType.DATE) {
            temporal.time(readField(text), readField(text), readField(text));
            int fractionDigits = text.remaining();
            temporal.fraction(fractionDigits == 0 ? 0 : readDigits(text), fractionDigits);
        }
        return temporal;
    }

    /** Reads one number of a date or time, and skips the separator after it. */
    private static int readField(ByteReader text) {
        int value = (int) readDigits(text);
        text.skip(Math.min(1, text.remaining()));
        return value;
    }

    private static long readDigits(ByteReader text) {
        byte[] data = text.array();
        int start = text.position();
        int end = start + text.remaining();
        int at = start;
        long value = 0;
        while (at < end && data[at] >= '0' && data[at] <= '9') {
            value = value * 10 + (data[at++] - '0');
        }
        if (at == start) {
            throw new IllegalArgumentException("a value is not in the form of its type");
        }
        text.skip(at - start);
        return value;
    }
}
