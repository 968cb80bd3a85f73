package dev.cistern.reader.oracle.decode;

import dev.cistern.api.bytes.ByteReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Converts Oracle's stored bytes, which LogMiner returns as HEXTORAW when it has no dictionary. Dates and intervals
 * become the text that LogMiner returns with a dictionary, so that one parser handles both forms.
 */
final class RawValues {
    private static final int ZERO = 0x80;
    private static final int NEGATIVE_END = 102;
    private static final long BIAS = 1L << 31;
    private static final int FIELD_BIAS = 60;

    private static final Map<String, String> CHARACTER_SETS = Map.ofEntries(
            Map.entry("AL32UTF8", "UTF-8"),
            Map.entry("UTF8", "CESU-8"),
            Map.entry("AL16UTF16", "UTF-16BE"),
            Map.entry("US7ASCII", "US-ASCII"),
            Map.entry("ZHS16GBK", "x-mswin-936"),
            Map.entry("ZHS32GB18030", "GB18030"),
            Map.entry("ZHT16BIG5", "Big5"),
            Map.entry("ZHT16MSWIN950", "x-windows-950"),
            Map.entry("JA16SJISTILDE", "windows-31j"),
            Map.entry("KO16MSWIN949", "x-windows-949"),
            Map.entry("TH8TISASCII", "x-windows-874"),
            Map.entry("CL8KOI8R", "KOI8-R"));

    private RawValues() {}

    /** Decodes text. Returns empty if the bytes are invalid in the character set, or cannot be decoded in the JDK. */
    static Optional<String> text(byte[] bytes, String characterSet) {
        String name = CHARACTER_SETS.getOrDefault(
                characterSet,
                characterSet.replaceFirst("^\\w+8ISO8859P", "ISO-8859-").replaceFirst("^\\w+8MSWIN", "windows-"));
        // Every database character set except EBCDIC is a superset of ASCII, so ASCII text can always be decoded.
        Charset charset = Charset.forName(Charset.isSupported(name) ? name : "US-ASCII");
        try {
            return characterSet.contains("EBCDIC")
                    ? Optional.empty()
                    : Optional.of(
                            charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }

    /**
     * Decodes a NUMBER: a base-100 exponent byte, then base-100 digits. A negative number has both complemented, and
     * may end with the byte 102.
     */
    static BigDecimal number(byte[] bytes) {
        int first = bytes[0] & 0xFF;
        if (first == ZERO && bytes.length == 1) {
            return BigDecimal.ZERO;
        }
        boolean negative = first < ZERO;
        int end = negative && bytes[bytes.length - 1] == NEGATIVE_END ? bytes.length - 1 : bytes.length;
        StringBuilder digits = new StringBuilder();
        for (int i = 1; i < end; i++) {
            int pair = Objects.checkIndex(negative ? 101 - bytes[i] : bytes[i] - 1, 100);
            digits.append(pair / 10).append(pair % 10);
        }
        int exponent = negative ? 62 - first : first - 193;
        BigDecimal value = new BigDecimal(new BigInteger(digits.toString()), 2 * (end - 2 - exponent));
        return negative ? value.negate() : value;
    }

    static float float32(byte[] bytes) {
        return Float.intBitsToFloat((int) floatBits(bytes, Float.BYTES));
    }

    static double float64(byte[] bytes) {
        return Double.longBitsToDouble(floatBits(bytes, Double.BYTES));
    }

    /** Restores the IEEE 754 bits from Oracle's stored form, which is transformed so that it sorts bytewise. */
    private static long floatBits(byte[] bytes, int size) {
        Objects.checkIndex(bytes.length - size, 1);
        long bits = new ByteReader(bytes).bigEndian(size);
        return bytes[0] < 0 ? bits ^ (1L << (8 * size - 1)) : ~bits;
    }

    /** Formats a DATE or TIMESTAMP. A value with a time zone is stored in UTC, so its two zone bytes are ignored. */
    static String dateTime(byte[] bytes) {
        if (bytes.length != 7 && bytes.length != 11 && bytes.length != 13) {
            throw new IllegalArgumentException("A date has 7, 11 or 13 bytes");
        }
        ByteReader in = new ByteReader(bytes);
        int year = (in.u8() - 100) * 100 + in.u8() - 100;
        return String.format(
                Locale.ROOT,
                "%s%04d-%02d-%02d %02d:%02d:%02d.%09d",
                year < 0 ? "-" : "",
                Math.abs(year),
                in.u8(),
                in.u8(),
                in.u8() - 1,
                in.u8() - 1,
                in.u8() - 1,
                in.hasRemaining() ? in.bigEndian(4) : 0);
    }

    static String yearsAndMonths(byte[] bytes) {
        Objects.checkIndex(bytes.length - 5, 1);
        ByteReader in = new ByteReader(bytes);
        long years = in.bigEndian(4) - BIAS;
        int months = in.u8() - FIELD_BIAS;
        return (years < 0 || months < 0 ? "-" : "+") + Math.abs(years) + "-" + Math.abs(months);
    }

    static String daysAndSeconds(byte[] bytes) {
        Objects.checkIndex(bytes.length - 11, 1);
        ByteReader in = new ByteReader(bytes);
        long[] fields = {
            in.bigEndian(4) - BIAS,
            in.u8() - FIELD_BIAS,
            in.u8() - FIELD_BIAS,
            in.u8() - FIELD_BIAS,
            in.bigEndian(4) - BIAS
        };
        String sign = LongStream.of(fields).anyMatch(field -> field < 0) ? "-" : "+";
        Object[] magnitudes = LongStream.of(fields).map(Math::abs).boxed().toArray();
        return sign + String.format(Locale.ROOT, "%d %02d:%02d:%02d.%09d", magnitudes);
    }
}
