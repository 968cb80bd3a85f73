package dev.cistern.binlog.row;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Temporal;
import dev.cistern.binlog.event.CorruptEventException;
import dev.cistern.common.json.JsonStrings;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Base64;
import java.util.List;

/**
 * Prints MySQL's binary JSON exactly as {@code SELECT} does. Not thread-safe.
 *
 * <p>A container has an element count, a size in bytes, a table of keys (for an object) and a table of values. Small
 * values are inlined in the value table, and the others are at offsets from the container's start.
 */
public final class BinaryJson {
    private static final int MAX_DEPTH = 150;
    /**
     * The text of a valid document is at most this many times its binary size. A corrupt document can refer to the same
     * subtree repeatedly, and would print without limit.
     */
    private static final int MAX_GROWTH = 16;

    private static final int SMALL_OBJECT = 0;
    private static final int LARGE_OBJECT = 1;
    private static final int SMALL_ARRAY = 2;
    private static final int LARGE_ARRAY = 3;
    public static final int LITERAL = 4;
    private static final int INT16 = 5;
    private static final int UINT16 = 6;
    private static final int INT32 = 7;
    private static final int UINT32 = 8;
    private static final int INT64 = 9;
    private static final int UINT64 = 10;
    public static final int DOUBLE = 11;
    public static final int STRING = 12;
    public static final int OPAQUE = 15;
    private static final List<String> LITERALS = List.of("null", "true", "false");

    /** An opaque value starts with a MySQL column type code, such as this one and the following ones. */
    public static final int OPAQUE_TIMESTAMP = 7;

    public static final int OPAQUE_DATE = 10;
    public static final int OPAQUE_TIME = 11;
    public static final int OPAQUE_DATETIME = 12;
    public static final int OPAQUE_DECIMAL = 246;
    public static final int OPAQUE_VAR_STRING = 253;
    private static final Base64.Encoder BASE64 = Base64.getMimeEncoder(76, new byte[] {'\n'});

    /** Receives a member of an object, or an element of an array with an empty key. */
    @FunctionalInterface
    interface Visitor {
        void visit(ByteReader key, int type, ByteReader value);
    }

    private final ByteWriter out;
    private final long maxOutputBytes;
    private boolean lossless = true;

    /** MySQL 5 prints an integral double without ".0", and an opaque VAR_STRING in base64. */
    private boolean mySql5;

    /** Creates a printer for values whose total binary size is {@code binaryBytes}. */
    public BinaryJson(ByteWriter out, long binaryBytes) {
        this.out = out;
        maxOutputBytes = out.size() + MAX_GROWTH * binaryBytes + 64;
    }

    public static boolean isObject(int type) {
        return type == SMALL_OBJECT || type == LARGE_OBJECT;
    }

    public static boolean isArray(int type) {
        return type == SMALL_ARRAY || type == LARGE_ARRAY;
    }

    /** Visits the members of an object or the elements of an array. */
    static void forEach(int containerType, ByteReader in, Visitor visitor) {
        boolean isObject = isObject(containerType);
        int width = containerType == LARGE_OBJECT || containerType == LARGE_ARRAY ? 4 : 2;
        ByteReader whole = new ByteReader(in.array(), in.position(), in.remaining());
        int count = Math.toIntExact(in.littleEndian(width));
        in.skip(width);
        ByteReader keys = in.slice(isObject ? Math.multiplyExact(count, width + 2) : 0);
        for (int i = 0; i < count; i++) {
            ByteReader key =
                    isObject ? readerAt(whole, keys.littleEndian(width)).slice((int) keys.littleEndian(2)) : keys;
            int type = in.u8();
            boolean inline = type >= LITERAL && type <= (width == 4 ? UINT32 : UINT16);
            visitor.visit(key, type, inline ? in.slice(width) : readerAt(whole, in.littleEndian(width)));
        }
    }

    static ByteWriter format(ByteReader document, boolean mySql5, ByteWriter out) {
        BinaryJson printer = new BinaryJson(out, document.remaining());
        printer.mySql5 = mySql5;
        return JsonValue.ofDocument(document).print(printer, out);
    }

    /**
     * Whether the server would parse the text printed so far into the same values. Text loses the types of opaque
     * values, and the server's parser does not round doubles exactly.
     */
    public boolean isLossless() {
        return lossless;
    }

    void printValue(int type, ByteReader in, int depth) {
        if (depth > MAX_DEPTH || out.size() > maxOutputBytes) {
            throw CorruptEventException.of("a JSON value refers to itself");
        }
        lossless &= type != DOUBLE && type != OPAQUE;
        switch (type) {
            case SMALL_OBJECT, LARGE_OBJECT, SMALL_ARRAY, LARGE_ARRAY -> printContainer(type, in, depth);
            case LITERAL -> out.putUtf8(LITERALS.get(in.u8()));
            case INT16 -> out.putDecimal(in.signedLittleEndian(2));
            case UINT16 -> out.putDecimal(in.littleEndian(2));
            case INT32 -> out.putDecimal(in.signedLittleEndian(4));
            case UINT32 -> out.putDecimal(in.littleEndian(4));
            case INT64 -> out.putDecimal(in.littleEndian(8));
            case UINT64 -> out.putUtf8(Long.toUnsignedString(in.littleEndian(8)));
            case DOUBLE -> {
                String text = doubleText(Double.longBitsToDouble(in.littleEndian(8)));
                out.putUtf8(mySql5 && text.endsWith(".0") ? text.substring(0, text.length() - 2) : text);
            }
            case STRING -> printString(in.slice(in.varInt()));
            case OPAQUE -> printOpaque(in.u8(), in.slice(in.varInt()));
            default -> throw CorruptEventException.of("a JSON value has the unknown type " + type);
        }
    }

    private void printContainer(int containerType, ByteReader in, int depth) {
        boolean isObject = isObject(containerType);
        int contentStart = out.put(isObject ? '{' : '[').size();
        forEach(containerType, in, (key, type, value) -> {
            if (out.size() > contentStart) {
                out.put(',').put(' ');
            }
            if (isObject) {
                printString(key);
                out.put(':').put(' ');
            }
            printValue(type, value, depth + 1);
        });
        out.put(isObject ? '}' : ']');
    }

    private void printOpaque(int sqlType, ByteReader in) {
        if (sqlType == OPAQUE_VAR_STRING && !mySql5) {
            printString(in);
            return;
        }
        switch (sqlType) {
            case OPAQUE_DECIMAL -> PackedDecimals.format(in, in.u8(), in.u8(), out);

            case OPAQUE_DATE, OPAQUE_TIME, OPAQUE_DATETIME, OPAQUE_TIMESTAMP -> {
                Temporal value = PackedTemporals.fromJson(in.littleEndian(8), sqlType == OPAQUE_TIME, new Temporal());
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

    private void printString(ByteReader text) {
        JsonStrings.put(out, text.array(), text.position(), text.remaining());
    }

    private static ByteReader readerAt(ByteReader container, long offset) {
        ByteReader rest = new ByteReader(container.array(), container.position(), container.remaining());
        rest.skip(Math.toIntExact(offset));
        return rest;
    }

    /**
     * Prints the shortest digits that identify the value, with an exponent only beyond 15 digits on either side of the
     * point.
     */
    public static String doubleText(double value) {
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
