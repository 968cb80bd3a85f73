package dev.cistern.sink.jdbc.dialect;

import java.math.BigDecimal;

/**
 * The two special column values. Every other value for the target is a Long, Float, Double, BigDecimal, String or
 * {@link BinaryValue}.
 */
public enum TargetValues {
    NULL,
    /** The source did not log the value, or the value is untrusted. It is never bound to a statement. */
    UNKNOWN;

    public static String textOf(Object value) {
        return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    }

    /** The length of a string in characters or of a binary value in bytes; 0 for any other value. */
    public static int lengthOf(Object value) {
        return value instanceof String text
                ? text.codePointCount(0, text.length())
                : value instanceof BinaryValue bytes ? bytes.array.length : 0;
    }

    public static String withoutFractionZeros(String text) {
        return text.indexOf('.') < 0 ? text : withoutTrailing('.', withoutTrailing('0', text));
    }

    public static String withoutTrailing(char padding, String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == padding) {
            end--;
        }
        return text.substring(0, end);
    }
}
