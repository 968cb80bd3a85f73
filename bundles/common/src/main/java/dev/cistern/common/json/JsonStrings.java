package dev.cistern.common.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteWriter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.HexFormat;

/** Writes JSON strings directly from UTF-8 bytes, without decoding them. */
public final class JsonStrings {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final String ESCAPED = "\"\\\b\f\n\r\t";
    private static final String ESCAPE_LETTERS = "\"\\bfnrt";

    private JsonStrings() {}

    public static ByteWriter put(ByteWriter out, String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        return put(out, utf8, 0, utf8.length);
    }

    /**
     * Writes the text as a quoted JSON string. An encoded surrogate, which MySQL can store, is written as an escape.
     * Any other byte that is not valid UTF-8 becomes U+FFFD, so the output is always valid JSON.
     */
    public static ByteWriter put(ByteWriter out, byte[] utf8, int offset, int length) {
        return isPlain(utf8, offset, length)
                ? out.put('"').put(utf8, offset, length).put('"')
                : putEscaped(out, utf8, offset, length);
    }

    /** Returns whether the text needs no escapes. This is the common case, so it is checked eight bytes at a time. */
    private static boolean isPlain(byte[] utf8, int offset, int length) {
        if (length < Long.BYTES) {
            long padded = ONES * 'a';
            for (int at = offset; at < offset + length; at++) {
                padded = padded << 8 | (utf8[at] & 0xFF);
            }
            return isPlain(padded);
        }
        int last = offset + length - Long.BYTES;
        for (int at = offset; at < last; at += Long.BYTES) {
            if (!isPlain((long) LONG.get(utf8, at))) {
                return false;
            }
        }
        return isPlain((long) LONG.get(utf8, last));
    }

    private static ByteWriter putEscaped(ByteWriter out, byte[] utf8, int offset, int length) {
        int end = offset + length;
        int copied = offset;
        int at = offset;
        out.put('"');
        while (at < end) {
            if (end - at >= Long.BYTES && isPlain((long) LONG.get(utf8, at))) {
                at += Long.BYTES;
                continue;
            }
            int octet = utf8[at];
            int plainLength =
                    octet < 0 ? sequenceLength(utf8, at, end) : octet < ' ' || octet == '"' || octet == '\\' ? 0 : 1;
            if (plainLength == 0 && isSurrogate(utf8, at, end)) {
                char surrogate = (char) (0xD000 | (utf8[at + 1] & 0x3F) << 6 | (utf8[at + 2] & 0x3F));
                out.put(utf8, copied, at - copied)
                        .putUtf8("\\u")
                        .putUtf8(HexFormat.of().toHexDigits(surrogate));
                plainLength = 3;
                copied = at + plainLength;
            } else if (plainLength == 0) {
                escape(out.put(utf8, copied, at - copied), octet);
                copied = at + 1;
            }
            at += Math.max(plainLength, 1);
        }
        return out.put(utf8, copied, end - copied).put('"');
    }

    /** Returns whether all eight bytes of a word are ASCII characters that need no escape. */
    private static boolean isPlain(long word) {
        long control = word - ONES * ' ';
        long quote = (word ^ ONES * '"') - ONES;
        long backslash = (word ^ ONES * '\\') - ONES;
        return ((word | control | quote | backslash) & HIGH_BITS) == 0;
    }

    /** Returns the length of the multi-byte UTF-8 sequence at an index; 0 if the sequence is malformed. */
    private static int sequenceLength(byte[] utf8, int at, int end) {
        int lead = utf8[at] & 0xFF;
        int length = lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 0;
        if (length == 0 || end - at < length) {
            return 0;
        }
        int second = utf8[at + 1] & 0xFF;
        int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
        int highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
        boolean valid = second >= lowest && second <= highest;
        for (int i = 2; i < length; i++) {
            valid &= (utf8[at + i] & 0xC0) == 0x80;
        }
        return valid ? length : 0;
    }

    private static boolean isSurrogate(byte[] utf8, int at, int end) {
        return end - at >= 3
                && utf8[at] == (byte) 0xED
                && (utf8[at + 1] & 0xE0) == 0xA0
                && (utf8[at + 2] & 0xC0) == 0x80;
    }

    private static void escape(ByteWriter out, int octet) {
        int shortForm = octet < 0 ? -1 : ESCAPED.indexOf(octet);
        if (shortForm >= 0) {
            out.put('\\').put(ESCAPE_LETTERS.charAt(shortForm));
        } else {
            out.putUtf8("\\u").putUtf8(HexFormat.of().toHexDigits(octet < 0 ? '\uFFFD' : (char) octet));
        }
    }
}
