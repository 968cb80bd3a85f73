package dev.cistern.sink.jdbc.dialect;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import java.util.Locale;
import java.util.regex.Pattern;

/** Derives size and precision from a source column's declared type, since the logical type omits them. */
public final class SourceTypes {
    private static final Pattern BOUNDED_TEXT =
            Pattern.compile("n?(var)?(char|character|char2|graphic)( varying)?|hmac-sha256");

    private SourceTypes() {}

    /** The declared type in lower case, without arguments, array brackets, UNSIGNED or ZEROFILL. */
    static String baseTypeName(Column column) {
        return column.declaredType().toLowerCase(Locale.ROOT).replaceAll("(?s)\\(.*\\)|\\[]| unsigned| zerofill", "");
    }

    /** The size of a signed integer that holds every value: 2, 4 or 8 bytes, or 16 for MySQL's unsigned bigint. */
    public static int integerBytes(Column column) {
        int unsigned =
                column.type() == LogicalType.UNSIGNED || column.declaredType().contains(" unsigned") ? 2 : 1;
        return switch (baseTypeName(column)) {
            case "tinyint", "year" -> 2;
            case "smallint" -> 2 * unsigned;
            case "mediumint" -> 4;
            case "int", "integer" -> 4 * unsigned;
            default -> 8 * unsigned;
        };
    }

    /**
     * Whether the column's length and scale are a usable decimal precision and scale. They are not for Oracle's FLOAT,
     * whose length counts bits, nor for a negative scale, since -1 also means "unknown".
     */
    public static boolean hasPrecision(Column column) {
        return column.length() > 0
                && column.length() >= column.scale()
                && baseTypeName(column).matches("decimal|numeric|number")
                && !column.declaredType().contains("-");
    }

    /** The maximum length in characters; -1 if no limit is known. */
    public static long textLength(Column column) {
        boolean bounded = BOUNDED_TEXT.matcher(baseTypeName(column)).matches();
        return column.type() == LogicalType.TEXT && bounded && column.length() > 0 ? column.length() : -1;
    }

    public static int fractionDigits(Column column) {
        return column.scale() < 0 ? ColumnType.MAX_FRACTION_DIGITS : column.scale();
    }

    /** Whether the column has more fractional digits than a target's time types, so that it must be stored as text. */
    public static boolean isFinerThanMicros(Column column) {
        return fractionDigits(column) > ColumnType.MAX_FRACTION_DIGITS;
    }
}
