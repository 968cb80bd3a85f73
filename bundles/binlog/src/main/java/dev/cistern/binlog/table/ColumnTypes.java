package dev.cistern.binlog.table;

import dev.cistern.api.model.Column;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats column types as {@code information_schema} does, and creates modified copies of columns. */
public final class ColumnTypes {
    private static final Pattern AFTER_NAME = Pattern.compile("[ (].*", Pattern.DOTALL);

    private ColumnTypes() {}

    /**
     * Formats a type such as {@code decimal(10,2) unsigned}. A negative length or scale is omitted, and so is a scale
     * of 0 without a length.
     */
    public static String declaredType(String name, long length, int scale, List<String> labels, boolean unsigned) {
        Stream<String> quoted =
                labels.stream().map(label -> "'" + label.replace("\\", "\\\\").replace("'", "''") + "'");
        Stream<String> numbers = LongStream.of(length, length < 0 && scale == 0 ? -1 : scale)
                .filter(number -> number >= 0)
                .mapToObj(String::valueOf);
        String arguments = Stream.concat(numbers, quoted).collect(Collectors.joining(","));
        return name + (arguments.isEmpty() ? "" : "(" + arguments + ")") + (unsigned ? " unsigned" : "");
    }

    /** Returns a declared type without its arguments and attributes. */
    public static String typeName(String declaredType) {
        return AFTER_NAME.matcher(declaredType).replaceFirst("");
    }

    public static Column withName(Column old, String name) {
        return copy(old, name, old.nullable(), old.defaultValue(), old.labels());
    }

    public static Column withNullable(Column old, boolean nullable) {
        return copy(old, old.name(), nullable, old.defaultValue(), old.labels());
    }

    public static Column withDefault(Column old, @Nullable String value) {
        return copy(old, old.name(), old.nullable(), value, old.labels());
    }

    public static Column withLabels(Column old, List<String> labels) {
        return copy(old, old.name(), old.nullable(), old.defaultValue(), labels);
    }

    private static Column copy(Column old, String name, boolean nullable, @Nullable String value, List<String> labels) {
        return new Column(
                name, old.type(), null, old.declaredType(), old.length(), old.scale(), nullable, value, labels);
    }
}
