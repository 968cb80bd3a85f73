package dev.cistern.sink.jdbc.dialect;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads from a source's column what the logical type leaves open. */
public final class SourceTypes {
    private static final Pattern BOUNDED_TEXT = Pattern.compile("n?(var)?(char|character|char2|graphic)( varying)?");

    private SourceTypes() {}

    /** In small letters, without arguments, brackets or sign. */
    static String baseTypeName(Column column) {
        return column.declaredType().toLowerCase(Locale.ROOT).replaceAll("(?s)\\(.*\\)|\\[]| unsigned| zerofill", "");
    }

    /** The bytes of a signed integer that holds every value, from 2 to 8; 16 for MySQL's unsigned bigint. */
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

    /** Whether length and scale bound a decimal. Oracle's FLOAT counts bits, and a scale of -1 may be a negative one. */
    public static boolean hasPrecision(Column column) {
        return column.length() > 0
                && column.length() >= column.scale()
                && baseTypeName(column).matches("decimal|numeric|number")
                && !column.declaredType().contains("-");
    }

    /** The most characters; -1 if there is no known limit. */
    public static long textLength(Column column) {
        return column.type() == LogicalType.TEXT
                        && column.length() > 0
                        && BOUNDED_TEXT.matcher(baseTypeName(column)).matches()
                ? column.length()
                : -1;
    }

    public static int fractionDigits(Column column) {
        return column.scale() < 0 ? ColumnType.MAX_FRACTION_DIGITS : column.scale();
    }

    /** Whether its times are finer than a target's, so that only text holds them. */
    public static boolean isFinerThanMicros(Column column) {
        return fractionDigits(column) > ColumnType.MAX_FRACTION_DIGITS;
    }
}
