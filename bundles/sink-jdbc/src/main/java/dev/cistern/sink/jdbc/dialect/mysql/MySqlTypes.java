package dev.cistern.sink.jdbc.dialect.mysql;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.sink.jdbc.dialect.ColumnType;
import dev.cistern.sink.jdbc.dialect.SourceTypes;
import java.util.ArrayList;
import java.util.List;

/** Chooses MySQL's types for one table, within InnoDB's limits on keys and rows. */
final class MySqlTypes {
    /** The longest character in utf8mb4. */
    static final int BYTES_PER_CHARACTER = 4;

    private static final int MAX_KEY_BYTES = 3072;
    private static final int MAX_NON_STRING_KEY_BYTES = 32;
    private static final int MAX_ENUM_LABEL_CHARS = 255;
    private static final int MAX_PRECISION = 65;
    private static final int MAX_SCALE = 30;
    private static final int MAX_VARCHAR_CHARS = 1000;
    private static final int TIME_AS_TEXT_CHARS = 40;

    /** InnoDB can move a value out of its row's page only if its column may take more than 255 bytes. */
    private static final int MIN_OFF_PAGE_VARCHAR_CHARS = 64;

    /** The part of a row's 8,126 bytes in a page that short text columns may use. */
    private static final int SHORT_TEXT_BYTES = 7000;

    /** Whether the short text columns would overflow a page. They are then widened so that InnoDB can move them out. */
    private final boolean shortTextOverflows;

    private final TableDefinition table;
    private final boolean mariaDb;
    /** The characters still available to varchar columns outside the key, within a row's limit of 65,535 bytes. */
    private long remainingRowChars = 12_000;

    private MySqlTypes(TableDefinition table, boolean mariaDb) {
        this.table = table;
        this.mariaDb = mariaDb;
        long shortTextChars = table.columns().stream()
                .mapToLong(MySqlTypes::charactersOf)
                .filter(length -> length > 0 && length < MIN_OFF_PAGE_VARCHAR_CHARS)
                .sum();
        shortTextOverflows = shortTextChars * BYTES_PER_CHARACTER > SHORT_TEXT_BYTES;
    }

    static List<ColumnType> of(TableDefinition table, boolean mariaDb) {
        MySqlTypes types = new MySqlTypes(table, mariaDb);
        List<ColumnType> chosen = new ArrayList<>();
        for (Column column : table.columns()) {
            boolean inKey = table.key().contains(chosen.size());
            chosen.add(ColumnType.of(
                    inKey && isString(column) ? types.keyStringTypeOf(column) : types.typeOf(column), column));
        }
        return chosen;
    }

    private String typeOf(Column column) {
        return switch (column.type()) {
            case BOOLEAN -> "tinyint(1)";
            case INTEGER, UNSIGNED -> integer(SourceTypes.integerBytes(column));
            case BITS -> "bit(" + (column.length() > 0 ? column.length() : Long.SIZE) + ")";
            case FLOAT -> "float";
            case DOUBLE -> "double";
            case DECIMAL -> decimal(column);
            case TEXT, ENUM, SET, XML -> text(charactersOf(column));
            case JSON, ARRAY -> mariaDb ? "longtext" : "json";
            case BINARY -> "longblob";
            case GEOMETRY -> "geometry";
            case DATE -> "date";
            case TIME -> time("time", column);
            // MySQL's TIMESTAMP ends in 2038, so instants are stored as DATETIME in UTC.
            case DATETIME, INSTANT -> time("datetime", column);
        };
    }

    /** Long strings in a key get equal shares of the bytes that the short key columns leave. */
    private String keyStringTypeOf(Column column) {
        List<Column> key = table.key().stream().map(table.columns()::get).toList();
        long fairShareBytes = MAX_KEY_BYTES / key.size();
        List<Long> small = key.stream()
                .map(MySqlTypes::keyBytes)
                .filter(size -> size <= fairShareBytes)
                .toList();
        long bytes = keyBytes(column);
        if (bytes > fairShareBytes) {
            long remainingBytes =
                    MAX_KEY_BYTES - small.stream().mapToLong(Long::longValue).sum();
            bytes = Math.min(bytes, remainingBytes / (key.size() - small.size()));
        }
        return column.type() == LogicalType.BINARY
                ? "varbinary(" + bytes + ")"
                : "varchar(" + bytes / BYTES_PER_CHARACTER + ")";
    }

    private static long keyBytes(Column column) {
        if (!isString(column)) {
            return MAX_NON_STRING_KEY_BYTES;
        }
        long bytes = column.type() == LogicalType.BINARY ? column.length() : charactersOf(column) * BYTES_PER_CHARACTER;
        return bytes > 0 ? bytes : Integer.MAX_VALUE;
    }

    private static boolean isString(Column column) {
        return switch (column.type()) {
            case TEXT, ENUM, SET, XML, JSON, ARRAY, BINARY -> true;
            default -> false;
        };
    }

    private static long charactersOf(Column column) {
        return column.type() == LogicalType.ENUM
                ? MAX_ENUM_LABEL_CHARS
                : column.declaredType().equals("uuid") ? 36 : SourceTypes.textLength(column);
    }

    private String text(long declared) {
        long length = shortTextOverflows && declared >= 0 ? Math.max(declared, MIN_OFF_PAGE_VARCHAR_CHARS) : declared;
        if (length < 0 || length > Math.min(MAX_VARCHAR_CHARS, remainingRowChars)) {
            return "longtext";
        }
        remainingRowChars -= length;
        return "varchar(" + length + ")";
    }

    private static String integer(int bytes) {
        return switch (bytes) {
            case 2 -> "smallint";
            case 4 -> "int";
            case 8 -> "bigint";
            default -> "bigint unsigned";
        };
    }

    private static String decimal(Column column) {
        if (!SourceTypes.hasPrecision(column)) {
            return "decimal(" + MAX_PRECISION + "," + MAX_SCALE + ")";
        }
        int scale = Math.min(MAX_SCALE, Math.max(0, column.scale()));
        return "decimal(" + Math.min(MAX_PRECISION, column.length()) + "," + scale + ")";
    }

    private static String time(String name, Column column) {
        int digits = SourceTypes.fractionDigits(column);
        return SourceTypes.isFinerThanMicros(column)
                ? "varchar(" + TIME_AS_TEXT_CHARS + ")"
                : digits == 0 ? name : name + "(" + digits + ")";
    }
}
