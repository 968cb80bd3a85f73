package dev.cistern.sink.jdbc.dialect;

import java.math.BigDecimal;

/** A value on its way to the target is a Long, Float, Double, BigDecimal, String or {@link Bytes}, or one of these. */
public enum Values {
    NULL,
    /** The source did not send it, or does not vouch for it. It is never bound. */
    UNKNOWN;

    public static String textOf(Object value) {
        return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    }
}
