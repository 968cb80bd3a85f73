package dev.cistern.client;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A row's values by column name. A getter returns null only for SQL NULL. It throws {@link NoSuchElementException} for
 * a column that the source did not send, and {@link IllegalArgumentException} for a value that the getter's type cannot
 * represent, such as a zero date. {@link #getString} can read any value.
 */
public final class Row {
    private static final Pattern TIME_TEXT = Pattern.compile("(-?)(\\d+):(\\d\\d):([\\d.]+)");

    private final Map<String, @Nullable Object> values = new LinkedHashMap<>();

    /** Omits the untrusted columns, whose values the source did not send. */
    Row(@Nullable Object image, List<?> untrusted) {
        if (image instanceof Map<?, ?> members) {
            members.forEach((column, value) -> values.put(String.valueOf(column), value));
            values.keySet().removeIf(untrusted::contains);
        }
    }

    /** The names of the columns that have a value, in the table's order. */
    public Set<String> columns() {
        return asMap().keySet();
    }

    public boolean has(String column) {
        return values.containsKey(column);
    }

    /** The values as parsed from JSON: String, Boolean, Long, BigInteger, Double, List or null. */
    public Map<String, @Nullable Object> asMap() {
        return Collections.unmodifiableMap(values);
    }

    public @Nullable String getString(String column) {
        return read(column, "text", Function.identity());
    }

    /** Reads a boolean, or an integer such as MySQL's 0 and 1. Any integer other than 0 is true. */
    public @Nullable Boolean getBoolean(String column) {
        return read(column, "a boolean", text -> switch (text) {
            case "true" -> true;
            case "false" -> false;
            default -> Long.parseLong(text) != 0;
        });
    }

    public @Nullable Integer getInt(String column) {
        return read(column, "an int", text -> new BigDecimal(text).intValueExact());
    }

    public @Nullable Long getLong(String column) {
        return read(column, "a long", text -> new BigDecimal(text).longValueExact());
    }

    public @Nullable BigDecimal getDecimal(String column) {
        return read(column, "a decimal", BigDecimal::new);
    }

    public @Nullable Double getDouble(String column) {
        return read(column, "a double", Double::valueOf);
    }

    public byte @Nullable [] getBytes(String column) {
        return read(column, "bytes", Base64.getDecoder()::decode);
    }

    public @Nullable LocalDate getDate(String column) {
        return read(column, "a date", LocalDate::parse);
    }

    /** Reads a time as the duration since midnight, because MySQL's TIME may be negative or exceed 24 hours. */
    public @Nullable Duration getTime(String column) {
        return read(
                column, "a time", text -> Duration.parse(TIME_TEXT.matcher(text).replaceFirst("$1PT$2H$3M$4S")));
    }

    public @Nullable LocalDateTime getDateTime(String column) {
        return read(column, "a date and time", LocalDateTime::parse);
    }

    public @Nullable Instant getInstant(String column) {
        return read(column, "an instant", Instant::parse);
    }

    /** Reads an array. The elements have the types that {@link #asMap} lists. */
    public @Nullable List<?> getList(String column) {
        Object value = get(column);
        if (value == null || value instanceof List) {
            return (List<?>) value;
        }
        throw conversionError(column, "a list", null);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Row row && values.equals(row.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    @Override
    public String toString() {
        return values.toString();
    }

    private @Nullable Object get(String column) {
        if (!has(column)) {
            throw new NoSuchElementException("The row has no value for " + column + ", only for " + columns()
                    + ". Call has() first, because a source may omit columns.");
        }
        return values.get(column);
    }

    private <T> @Nullable T read(String column, String type, Function<String, T> parser) {
        Object value = get(column);
        try {
            return value == null ? null : parser.apply(value.toString());
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw conversionError(column, type, e);
        }
    }

    private IllegalArgumentException conversionError(String column, String type, @Nullable Exception cause) {
        return new IllegalArgumentException(
                "The value of " + column + " cannot be read as " + type + ". Use getString.", cause);
    }
}
