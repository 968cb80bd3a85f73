package dev.cistern.sink.jdbc.dialect;

import java.math.BigDecimal;

/** A value on its way to the target is a Long, Float, Double, BigDecimal, String or {@link BinaryValue}, or one of these. */
public enum TargetValues {
    NULL,
    /** The source did not send it, or does not vouch for it. It is never bound. */
    UNKNOWN;

    public static String textOf(Object value) {
        return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    }

    /** The characters of a text or the bytes of a binary value; 0 for any other. */
    public static int lengthOf(Object value) {
        return value instanceof String text
                ? text.codePointCount(0, text.length())
                : value instanceof BinaryValue bytes ? bytes.array.length : 0;
    }
}
