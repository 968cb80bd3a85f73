package dev.cistern.binlog.literal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Temporal;
import java.util.Arrays;
import java.util.List;

/**
 * Writes SQL literals for a connection in utf8mb4 with backslash escapes. No literal contains a control character, so
 * the output is safe to show on a terminal.
 */
public final class SqlLiterals {
    /** Accepts every value that a table can hold. */
    public static final String SQL_MODE = "sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'";

    /** The session that the literals assume: UTC, backslash escapes, and no strict mode. */
    public static final String SESSION_SETTINGS = "time_zone = '+00:00', " + SQL_MODE;

    private static final byte[] HEX_DIGITS = "0123456789ABCDEF".getBytes(UTF_8);

    /**
     * For each byte: 0 if it needs no escape, the character that follows the backslash in its escape,
     * {@link #UNPRINTABLE} or {@link #NON_ASCII}.
     */
    private static final byte[] ESCAPES = new byte[256];

    private static final byte UNPRINTABLE = 1;
    private static final byte NON_ASCII = 2;

    static {
        Arrays.fill(ESCAPES, 0, ' ', UNPRINTABLE);
        Arrays.fill(ESCAPES, 0x80, 0x100, NON_ASCII);
        ESCAPES[0x7F] = UNPRINTABLE;
        for (String pair : List.of("\u00000", "\nn", "\rr", "\tt", "\u001AZ", "\\\\", "''")) {
            ESCAPES[pair.charAt(0)] = (byte) pair.charAt(1);
        }
    }

    private SqlLiterals() {}

    /** Writes a quoted string. Writes nothing and returns false unless the text is valid, printable UTF-8. */
    public static boolean tryQuoteUtf8(ByteReader text, ByteWriter out) {
        return tryQuote(text, true, out);
    }

    /** Writes a quoted string. Writes nothing and returns false unless the text is printable ASCII. */
    public static boolean tryQuoteAscii(ByteReader text, ByteWriter out) {
        return tryQuote(text, false, out);
    }

    private static boolean tryQuote(ByteReader text, boolean allowNonAscii, ByteWriter out) {
        byte[] data = text.array();
        int end = text.position() + text.remaining();
        int start = out.size();
        int runStart = text.position();
        boolean validated = false;
        out.put('\'');
        for (int at = runStart; at < end; at++) {
            byte escape = ESCAPES[data[at] & 0xFF];
            if (escape == 0 || (escape == NON_ASCII && validated)) {
                continue;
            }
            if (escape == UNPRINTABLE || (escape == NON_ASCII && !(allowNonAscii && isPrintable(data, at, end)))) {
                out.truncate(start);
                return false;
            }
            if (escape == NON_ASCII) {
                validated = true;
            } else {
                out.put(data, runStart, at - runStart).put('\\').put(escape);
                runStart = at + 1;
            }
        }
        out.put(data, runStart, end - runStart).put('\'');
        return true;
    }

    /** Writes a literal that the server reads as utf8mb4 text, even if it has to be written in hex. */
    public static ByteWriter putUtf8(ByteReader text, ByteWriter out) {
        return tryQuoteUtf8(text, out) ? out : putHex(text, out.putUtf8("_utf8mb4 "));
    }

    /** Writes a hex literal, which a column accepts as bytes in its own character set. */
    public static ByteWriter putHex(ByteReader bytes, ByteWriter out) {
        byte[] data = bytes.array();
        out.put('X').put('\'');
        for (int at = bytes.position(), end = at + bytes.remaining(); at < end; at++) {
            out.put(HEX_DIGITS[data[at] >> 4 & 15]).put(HEX_DIGITS[data[at] & 15]);
        }
        return out.put('\'');
    }

    /** Always writes an exponent, without which the server would read the literal as a DECIMAL. */
    public static void putDouble(double value, ByteWriter out) {
        putFloating(NumberOutput.toString(value, true), out);
    }

    /**
     * The server rounds a literal to a double and then to a float. The shortest form is used only if it survives both.
     */
    public static void putFloat(float value, ByteWriter out) {
        if (Float.compare(value, -0.0f) == 0) {
            // MariaDB drops the sign of a literal zero, but keeps the sign of a number that underflows to zero.
            out.putUtf8("-1E-300");
            return;
        }
        String shortest = NumberOutput.toString(value, true);
        double read = Double.parseDouble(shortest);
        boolean survives = (float) read == value && Math.abs(read) <= Float.MAX_VALUE;
        putFloating(survives ? shortest : NumberOutput.toString((double) value, true), out);
    }

    private static void putFloating(String number, ByteWriter out) {
        out.putUtf8(number).putUtf8(number.indexOf('E') < 0 ? "E0" : "");
    }

    private static boolean isPrintable(byte[] data, int from, int to) {
        String text = new String(data, from, to - from, UTF_8);
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            if (character == '\uFFFD' || (character >= 0x80 && character < 0xA0)) {
                return false;
            }
        }
        return true;
    }

    /** Writes a date, a time or both. An instant is in UTC. */
    public static void putTemporal(Temporal value, LogicalType type, ByteWriter out) {
        if (type == LogicalType.DATETIME || type == LogicalType.INSTANT) {
            value.format(LogicalType.DATE, out.put('\''));
            value.format(LogicalType.TIME, out.put(' '));
        } else {
            value.format(type, out.put('\''));
        }
        out.put('\'');
    }
}
