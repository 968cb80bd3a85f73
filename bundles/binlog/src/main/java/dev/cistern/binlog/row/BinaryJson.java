package dev.cistern.binlog.row;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.bytes.JsonStrings;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Temporal;
import dev.cistern.binlog.event.EventParser;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Base64;
import java.util.List;

/**
 * Prints MySQL's binary JSON exactly as {@code SELECT} does. A container is a count, its size, a table of keys and a
 * table of values; small values lie in that table, the others at offsets from the container's start.
 */
final class BinaryJson {
    private static final int MAX_DEPTH = 150;
    /** No sound document prints longer than this many times its size; a damaged one can share subtrees without end. */
    private static final int MAX_GROWTH = 16;

    private static final int SMALL_OBJECT = 0;
    private static final int LARGE_OBJECT = 1;
    private static final int SMALL_ARRAY = 2;
    private static final int LARGE_ARRAY = 3;
    private static final int LITERAL = 4;
    private static final int INT16 = 5;
    private static final int UINT16 = 6;
    private static final int INT32 = 7;
    private static final int UINT32 = 8;
    private static final int INT64 = 9;
    private static final int UINT64 = 10;
    private static final int DOUBLE = 11;
    private static final int STRING = 12;
    private static final int OPAQUE = 15;
    private static final List<String> LITERALS = List.of("null", "true", "false");

    private static final int OPAQUE_TIMESTAMP = 7;
    private static final int OPAQUE_DATE = 10;
    private static final int OPAQUE_TIME = 11;
    private static final int OPAQUE_DATETIME = 12;
    private static final int OPAQUE_DECIMAL = 246;
    private static final int OPAQUE_VAR_STRING = 253;
    private static final Base64.Encoder BASE64 = Base64.getMimeEncoder(76, new byte[] {'\n'});

    private final ByteWriter out;
    private final long maxSize;

    private BinaryJson(ByteWriter out, long maxSize) {
        this.out = out;
        this.maxSize = maxSize;
    }

    static ByteWriter format(ByteReader document, ByteWriter out) {
        // A lenient server stores no bytes for a NOT NULL column that was given no value.
        if (!document.hasRemaining()) {
            return out.putUtf8("null");
        }
        new BinaryJson(out, out.size() + (long) MAX_GROWTH * document.remaining() + 64)
                .value(document.u8(), document, 0);
        return out;
    }

    private void value(int type, ByteReader in, int depth) {
        if (depth > MAX_DEPTH || out.size() > maxSize) {
            throw EventParser.damaged("a JSON value refers to itself");
        }
        switch (type) {
            case SMALL_OBJECT, LARGE_OBJECT -> container(in, true, type == LARGE_OBJECT ? 4 : 2, depth);
            case SMALL_ARRAY, LARGE_ARRAY -> container(in, false, type == LARGE_ARRAY ? 4 : 2, depth);
            case LITERAL -> out.putUtf8(LITERALS.get(in.u8()));
            case INT16 -> out.putDecimal(in.signedLittleEndian(2));
            case UINT16 -> out.putDecimal(in.littleEndian(2));
            case INT32 -> out.putDecimal(in.signedLittleEndian(4));
            case UINT32 -> out.putDecimal(in.littleEndian(4));
            case INT64 -> out.putDecimal(in.littleEndian(8));
            case UINT64 -> out.putUtf8(Long.toUnsignedString(in.littleEndian(8)));
            case DOUBLE -> out.putUtf8(doubleText(Double.longBitsToDouble(in.littleEndian(8))));
            case STRING -> string(in.slice(in.varInt()));
            case OPAQUE -> opaque(in.u8(), in.slice(in.varInt()));
            default -> throw EventParser.damaged("a JSON value has the unknown type " + type);
        }
    }

    private void container(ByteReader in, boolean isObject, int width, int depth) {
        ByteReader whole = new ByteReader(in.array(), in.position(), in.remaining());
        int count = Math.toIntExact(in.littleEndian(width));
        in.skip(width);
        ByteReader keys = in.slice(isObject ? Math.multiplyExact(count, width + 2) : 0);
        out.put(isObject ? '{' : '[');
        for (int i = 0; i < count; i++) {
            if (i > 0) {
                out.put(',').put(' ');
            }
            if (isObject) {
                string(from(whole, keys.littleEndian(width)).slice((int) keys.littleEndian(2)));
                out.put(':').put(' ');
            }
            int type = in.u8();
            boolean inline = type >= LITERAL && type <= (width == 4 ? UINT32 : UINT16);
            value(type, inline ? in.slice(width) : from(whole, in.littleEndian(width)), depth + 1);
        }
        out.put(isObject ? '}' : ']');
    }

    private void opaque(int sqlType, ByteReader in) {
        switch (sqlType) {
            case OPAQUE_DECIMAL -> Decimals.format(in, in.u8(), in.u8(), out);
            case OPAQUE_VAR_STRING -> string(in);
            case OPAQUE_DATE, OPAQUE_TIME, OPAQUE_DATETIME, OPAQUE_TIMESTAMP -> {
                Temporal value = Temporals.inJson(in.littleEndian(8), sqlType == OPAQUE_TIME, new Temporal());
                out.put('"');
                if (sqlType != OPAQUE_TIME) {
                    value.format(LogicalType.DATE, out);
                }
                if (sqlType != OPAQUE_DATE) {
                    value.format(LogicalType.TIME, sqlType == OPAQUE_TIME ? out : out.put(' '));
                }
                out.put('"');
            }
            default ->
                JsonStrings.put(out, "base64:type" + sqlType + ":" + BASE64.encodeToString(in.bytes(in.remaining())));
        }
    }

    private void string(ByteReader text) {
        JsonStrings.put(out, text.array(), text.position(), text.remaining());
    }

    private static ByteReader from(ByteReader container, long offset) {
        ByteReader rest = new ByteReader(container.array(), container.position(), container.remaining());
        rest.skip(Math.toIntExact(offset));
        return rest;
    }

    /** The shortest digits; with an exponent only beyond 15 places on either side. */
    private static String doubleText(double value) {
        if (value == 0) {
            return Double.toString(value);
        }
        BigDecimal number = new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
        BigDecimal oneDigit = number.round(new MathContext(1));
        if (number.precision() == 2 && oneDigit.doubleValue() == value) {
            number = oneDigit.stripTrailingZeros();
        }
        int exponent = number.precision() - number.scale() - 1;
        if (exponent >= -15 && (exponent < 15 || number.scale() > 0)) {
            return number.toPlainString() + (number.scale() > 0 ? "" : ".0");
        }
        return number.scaleByPowerOfTen(-exponent).toPlainString() + "e" + exponent;
    }
}
