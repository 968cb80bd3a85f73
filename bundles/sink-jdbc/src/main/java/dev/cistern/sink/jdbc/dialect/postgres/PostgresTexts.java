package dev.cistern.sink.jdbc.dialect.postgres;

import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.math.BigDecimal;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Prints the ordinary values of common types as PostgreSQL does, which spares a comparison a query for each column. */
final class PostgresTexts {
    private static final Pattern NUMERIC = Pattern.compile("numeric\\(\\d+,(\\d+)\\)");
    private static final Pattern TIMESTAMP = Pattern.compile("timestamp(?:\\((\\d)\\))? (with|without) time zone");
    private static final String DATE = "\\d\\d\\d\\d-\\d\\d-\\d\\d";
    private static final String UUID = "[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}";
    private static final int MAX_FRACTION_DIGITS = 6;

    private PostgresTexts() {}

    /** Returns a function that prints a value of the type, or returns null if only the server can. It is not thread-safe. */
    static Function<Object, @Nullable String> printerFor(String type) {
        Matcher numeric = NUMERIC.matcher(type);
        if (numeric.matches()) {
            int scale = Integer.parseInt(numeric.group(1));
            return value -> value instanceof BigDecimal number && number.scale() <= scale
                    ? number.setScale(scale).toPlainString()
                    : null;
        }
        Matcher timestamp = TIMESTAMP.matcher(type);
        if (timestamp.matches()) {
            return timestampPrinter(
                    timestamp.group(1) == null ? MAX_FRACTION_DIGITS : Integer.parseInt(timestamp.group(1)),
                    timestamp.group(2).equals("with") ? "+00" : "");
        }
        return switch (type.replaceFirst("\\(\\d+\\)$", "")) {
            case "text", "character varying" -> TargetValues::textOf;
            case "smallint", "integer", "bigint" -> value -> value instanceof Long ? value.toString() : null;
            case "numeric" -> value -> value instanceof BigDecimal number ? number.toPlainString() : null;
            case "boolean" -> value -> value instanceof Long bit && bit >> 1 == 0 ? String.valueOf(bit == 1) : null;
            case "date" -> unchangedIf(DATE);
            case "uuid" -> unchangedIf(UUID);
            default -> value -> null;
        };
    }

    private static Function<Object, @Nullable String> timestampPrinter(int digits, String zone) {
        String fraction = digits == 0 ? "" : "(?:\\.\\d{1," + digits + "})?";
        Matcher ordinary = Pattern.compile(DATE + " (?!24)\\d\\d:\\d\\d:[0-5]\\d" + fraction)
                .matcher("");
        return value -> value instanceof String text && ordinary.reset(text).matches()
                ? TargetValues.withoutFractionZeros(text) + zone
                : null;
    }

    private static Function<Object, @Nullable String> unchangedIf(String regex) {
        Matcher ordinary = Pattern.compile(regex).matcher("");
        return value -> value instanceof String text && ordinary.reset(text).matches() ? text : null;
    }
}
