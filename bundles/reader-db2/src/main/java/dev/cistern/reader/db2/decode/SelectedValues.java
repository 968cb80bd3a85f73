package dev.cistern.reader.db2.decode;

import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.Temporal;
import dev.cistern.reader.db2.schema.Db2Column;
import dev.cistern.reader.db2.schema.Db2Type;
import dev.cistern.support.jdbc.ValueLookups;
import dev.cistern.support.snapshot.ScannedColumn;
import dev.cistern.support.sql.SqlTokens;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Selects values from a table, and writes the cells that the log's bytes would give. Lookups and snapshots use it. */
public final class SelectedValues {
    private SelectedValues() {}

    /** Times are selected as text, because the driver would drop fractional digits beyond nine, and turn the hour 24 into 0. */
    public static ScannedColumn scanned(TableId table, Db2Column column) {
        String name = SqlTokens.quote(column.name());
        String expression = switch (column.type()) {
            case XML -> "XMLSERIALIZE(" + name + " AS CLOB(2G))";
            case DECFLOAT -> "CAST(" + name + " AS VARCHAR(42))";
            case BOOLEAN -> "CAST(" + name + " AS SMALLINT)";
            case DATE, TIME -> "CHAR(" + name + ", ISO)";
            case TIMESTAMP -> "CHAR(" + name + ")";
            default -> name;
        };
        return new ScannedColumn(
                expression, (row, index, cell) -> read(row, index, table + "." + column.name(), column, cell), false);
    }

    /** Converts a cell of a key. A timestamp is passed as text in Db2's format, which keeps all twelve fractional digits. */
    public static Object toParameter(Db2Column column, Row key, int index) {
        LogicalType type = column.logicalType();
        return type == LogicalType.DATETIME
                ? ValueLookups.temporalText(type, key, index).replace('T', '-').replace(':', '.')
                : ValueLookups.toParameter(type, key, index);
    }

    private static void read(ResultSet row, int index, String name, Db2Column column, CellWriter cell)
            throws SQLException {
        switch (column.logicalType()) {
            case BINARY ->
                ValueLookups.readBytes(row, index, name)
                        .ifPresentOrElse(bytes -> cell.bytes(bytes, 0, bytes.length), cell::sqlNull);
            case TEXT, XML -> ValueLookups.readText(row, index, name).ifPresentOrElse(cell::text, cell::sqlNull);
            default ->
                Optional.ofNullable(row.getObject(index))
                        .ifPresentOrElse(value -> write(column, value.toString().strip(), cell), cell::sqlNull);
        }
    }

    private static void write(Db2Column column, String text, CellWriter cell) {
        switch (column.type()) {
            case REAL -> cell.float32(Float.parseFloat(text));
            case DOUBLE -> cell.float64(Double.parseDouble(text));
            case DECIMAL ->
                cell.text(new BigDecimal(text)
                        .setScale(column.scale(), RoundingMode.UNNECESSARY)
                        .toPlainString());
            case DECFLOAT -> cell.text(toPlainDecimal(text));
            case DATE, TIME, TIMESTAMP -> cell.temporal(toTemporal(column, text));
            default -> cell.integer(Long.parseLong(text));
        }
    }

    private static Temporal toTemporal(Db2Column column, String text) {
        long[] parts =
                Stream.of(text.split("\\D", -1)).mapToLong(Long::parseLong).toArray();
        Temporal value = new Temporal();
        int hour = column.type() == Db2Type.TIME ? 0 : 3;
        if (hour > 0) {
            value.date((int) parts[0], (int) parts[1], (int) parts[2]);
        }
        if (parts.length > hour) {
            value.time((int) parts[hour], (int) parts[hour + 1], (int) parts[hour + 2]);
        }
        return parts.length > hour + 3 ? value.fraction(parts[hour + 3], column.scale()) : value;
    }

    private static String toPlainDecimal(String number) {
        String word = number.toUpperCase(Locale.ROOT);
        if (word.endsWith("NAN")) {
            return "NaN";
        }
        String infinity = word.startsWith("-") ? "-Infinity" : "Infinity";
        return word.contains("INF") ? infinity : new BigDecimal(number).toPlainString();
    }
}
