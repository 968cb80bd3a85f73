package dev.cistern.formats.canal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.common.json.JsonStrings;
import dev.cistern.formats.JsonColumns;
import dev.cistern.formats.JsonValues;
import java.util.stream.Stream;

/** Writes values as Canal does: each is a string or null. */
final class CanalValues implements JsonColumns.ValueWriter {
    private final JsonValues values = JsonValues.sql();
    private final Column[] columns;
    private final boolean mySql;

    CanalValues(TableDefinition table) {
        columns = table.columns().toArray(Column[]::new);
        mySql = table.id().schema() == null;
    }

    @Override
    public void put(Row row, int index, ByteWriter out) {
        Column column = columns[index];
        LogicalType type = column.type();
        if (row.isNull(index)) {
            JsonValues.putNull(out);
        } else if (type == LogicalType.BINARY || type == LogicalType.GEOMETRY) {
            JsonStrings.put(out, new String(row.array(), row.offset(index), row.length(index), ISO_8859_1));
        } else if (type == LogicalType.INSTANT) {
            values.putScalar(LogicalType.DATETIME, row, index, out);
        } else if (mySql
                && type == LogicalType.INTEGER
                && column.declaredType().startsWith("year")
                && row.integer(index) == 0) {
            JsonStrings.put(out, "0000");
        } else if (mySql && !column.labels().isEmpty()) {
            JsonStrings.put(out, Long.toUnsignedString(indexOrMask(row.text(index), column)));
        } else {
            values.putAsString(column, row, index, out);
        }
    }

    /** Returns an ENUM value's 1-based index, or a SET value's bit mask. */
    private static long indexOrMask(String text, Column column) {
        if (column.type() != LogicalType.SET) {
            return column.labels().indexOf(text) + 1L;
        }
        return text.isEmpty()
                ? 0
                : Stream.of(text.split(",", -1))
                        .mapToLong(label -> 1L << column.labels().indexOf(label))
                        .sum();
    }
}
