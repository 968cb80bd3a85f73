package dev.cistern.formats.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.common.json.JsonStrings;
import dev.cistern.formats.JsonColumns;
import dev.cistern.formats.JsonValues;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table's row images, and tracks the columns whose values do not match the table's Connect schema: a value
 * that had to be written as a string, or a null in a required column. Not thread-safe.
 */
final class RowImageWriter {
    private static final byte[] UNAVAILABLE = "__debezium_unavailable_value".getBytes(UTF_8);

    private final List<Column> columns;
    private final Encoding[] encodings;
    private final JsonValues nativeValues = JsonValues.iso();
    private final JsonColumns.ValueWriter values = this::putValue;
    private final BitSet stringFallbacks = new BitSet();
    private final BitSet unexpectedNulls = new BitSet();

    RowImageWriter(TableDefinition table, boolean readable) {
        columns = table.columns();
        boolean mySql = table.id().schema() == null;
        encodings = columns.stream()
                .map(column -> readable ? Encodings.readable(column) : Encodings.of(column, mySql))
                .toArray(Encoding[]::new);
    }

    void put(JsonColumns selected, @Nullable Row row, ByteWriter out) {
        if (row == null) {
            JsonValues.putNull(out);
        } else {
            selected.putWhere(column -> true, row, values, out);
        }
    }

    boolean hasSchemaMismatch() {
        return !stringFallbacks.isEmpty() || !unexpectedNulls.isEmpty();
    }

    void clearMismatches() {
        stringFallbacks.clear();
        unexpectedNulls.clear();
    }

    /** Returns the columns' field schemas, adjusted to the values written since {@link #clearMismatches}. */
    List<String> fields(Stream<Integer> selected) {
        return selected.map(index -> {
                    Column column = columns.get(index);
                    ConnectSchema schema =
                            stringFallbacks.get(index) ? ConnectSchema.STRING : encodings[index].schema();
                    return column.nullable() || unexpectedNulls.get(index)
                            ? schema.optional(column.name())
                            : schema.required(column.name());
                })
                .toList();
    }

    private void putValue(Row row, int column, ByteWriter out) {
        if (row.isUntrusted(column) || row.isNull(column)) {
            JsonValues.putNull(out);
            if (!columns.get(column).nullable()) {
                unexpectedNulls.set(column);
            }
        } else if (row.isAbsent(column)) {
            putUnavailable(column, out);
        } else {
            int start = out.size();
            if (!encodings[column].encoder().put(row, column, out)) {
                out.truncate(start);
                nativeValues.putAsString(columns.get(column), row, column, out);
                stringFallbacks.set(column);
            }
        }
    }

    private void putUnavailable(int column, ByteWriter out) {
        if (columns.get(column).type() == LogicalType.BINARY) {
            JsonValues.putBase64(UNAVAILABLE, 0, UNAVAILABLE.length, out);
        } else {
            JsonStrings.put(out, UNAVAILABLE, 0, UNAVAILABLE.length);
            if (!encodings[column].schema().isString()) {
                stringFallbacks.set(column);
            }
        }
    }
}
