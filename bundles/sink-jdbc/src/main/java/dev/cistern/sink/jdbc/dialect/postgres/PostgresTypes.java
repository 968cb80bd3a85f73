package dev.cistern.sink.jdbc.dialect.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.sink.jdbc.dialect.ColumnType;
import dev.cistern.sink.jdbc.dialect.SourceTypes;
import java.util.List;
import java.util.regex.Pattern;

/** Chooses PostgreSQL's types. */
final class PostgresTypes {
    private static final int MAX_VARCHAR = 10_485_760;

    /**
     * Built-in types that the log stores as text and the copy keeps. Other such types become {@code text}, since they
     * may not exist in the target.
     */
    private static final Pattern BUILT_IN =
            Pattern.compile("uuid|inet|cidr|macaddr8?|interval|json|tsvector|point|line|lseg"
                    + "|polygon|circle|path|(int4|int8|num|ts|tstz|date)range|time(\\(\\d\\))? with time zone"
                    + "|(character|bit|bit varying)\\(\\d+\\)");

    private PostgresTypes() {}

    static List<ColumnType> of(TableDefinition table) {
        boolean fromMySql = table.id().schema() == null;
        return table.columns().stream()
                .map(column ->
                        ColumnType.of(scalar(column, fromMySql) + (column.elementType() == null ? "" : "[]"), column))
                .toList();
    }

    private static String scalar(Column column, boolean fromMySql) {
        String declared = column.declaredType().replace("[]", "");
        boolean builtIn = !fromMySql && BUILT_IN.matcher(declared).matches();
        return switch (requireNonNullElse(column.elementType(), column.type())) {
            case BOOLEAN -> "boolean";
            case INTEGER, UNSIGNED -> integer(SourceTypes.integerBytes(column));
            case BITS -> "bit(" + (column.length() > 0 ? column.length() : Long.SIZE) + ")";
            case FLOAT -> "real";
            case DOUBLE -> "double precision";
            case DECIMAL ->
                SourceTypes.hasPrecision(column)
                        ? "numeric(" + column.length() + "," + Math.max(0, column.scale()) + ")"
                        : "numeric";
            case TEXT -> builtIn ? declared : text(SourceTypes.textLength(column));
            case ENUM, SET, ARRAY -> "text";
            case JSON -> builtIn ? declared : "jsonb";
            case XML -> "xml";
            case BINARY, GEOMETRY -> "bytea";
            case DATE -> "date";
            // MySQL's TIME is a duration, which may be negative or longer than a day.
            case TIME -> fromMySql ? "interval" : time("time", column, "without");
            case DATETIME -> time("timestamp", column, "without");
            case INSTANT -> time("timestamp", column, "with");
        };
    }

    private static String integer(int bytes) {
        return switch (bytes) {
            case 2 -> "smallint";
            case 4 -> "integer";
            case 8 -> "bigint";
            default -> "numeric(20,0)";
        };
    }

    private static String text(long length) {
        return length < 0 || length > MAX_VARCHAR ? "text" : "character varying(" + length + ")";
    }

    private static String time(String name, Column column, String zone) {
        return SourceTypes.isFinerThanMicros(column)
                ? "text"
                : name + (column.scale() < 0 ? "" : "(" + column.scale() + ")") + " " + zone + " time zone";
    }
}
