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

/** Writes one table's rows, and notes the columns whose values their usual schema does not describe. */
final class RowImageWriter {
    private static final byte[] UNAVAILABLE = "__debezium_unavailable_value".getBytes(UTF_8);

    private final List<Column> columns;
    private final Encoding[] encodings;
    private final JsonValues nativeValues = JsonValues.iso();
    private final JsonColumns.Values values = this::putValue;
    private final BitSet texts = new BitSet();
    private final BitSet nulls = new BitSet();

    RowImageWriter(TableDefinition table, boolean readable) {
        columns = table.columns();
        boolean mySql = table.id().schema() == null;
        encodings = columns.stream()
                .map(column -> readable ? Encodings.readable(column) : Encodings.of(column, mySql))
                .toArray(Encoding[]::new);
    }

    void put(JsonColumns which, @Nullable Row row, ByteWriter out) {
        if (row == null) {
            JsonValues.putNull(out);
        } else {
            which.putWhere(column -> true, row, values, out);
        }
    }

    boolean departFromSchema() {
        return !texts.isEmpty() || !nulls.isEmpty();
    }

    void forgetDepartures() {
        texts.clear();
        nulls.clear();
    }

    /** The schemas of some columns, fit for what was written since the departures were forgotten. */
    List<String> fields(Stream<Integer> which) {
        return which.map(index -> {
                    Column column = columns.get(index);
                    ConnectSchema schema = texts.get(index) ? ConnectSchema.STRING : encodings[index].schema();
                    return column.nullable() || nulls.get(index)
                            ? schema.optional(column.name())
                            : schema.required(column.name());
                })
                .toList();
    }

    private void putValue(Row row, int column, ByteWriter out) {
        if (row.isUntrusted(column) || row.isNull(column)) {
            JsonValues.putNull(out);
            if (!columns.get(column).nullable()) {
                nulls.set(column);
            }
        } else if (row.isAbsent(column)) {
            putUnavailable(column, out);
        } else {
            int start = out.size();
            if (!encodings[column].encoder().put(row, column, out)) {
                out.truncate(start);
                nativeValues.putAsString(columns.get(column), row, column, out);
                texts.set(column);
            }
        }
    }

    private void putUnavailable(int column, ByteWriter out) {
        if (columns.get(column).type() == LogicalType.BINARY) {
            JsonValues.putBase64(UNAVAILABLE, 0, UNAVAILABLE.length, out);
        } else {
            JsonStrings.put(out, UNAVAILABLE, 0, UNAVAILABLE.length);
            if (!encodings[column].schema().isString()) {
                texts.set(column);
            }
        }
    }
}
