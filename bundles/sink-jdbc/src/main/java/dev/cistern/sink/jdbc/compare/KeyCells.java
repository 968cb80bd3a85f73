package dev.cistern.sink.jdbc.compare;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.sink.jdbc.dialect.BinaryValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes a row's key as the log does, so that the row can be looked up in the source. */
final class KeyCells {
    private KeyCells() {}

    static Row ofSourceRow(TableDefinition table, Row image) {
        ByteWriter out = new ByteWriter(32);
        CellWriter cells = new CellWriter(out);
        table.key().forEach(column -> cells.copy(image, column));
        return Row.of(out.toByteArray());
    }

    /** The inverse of {@link #ofSourceRow}. The cells outside the key are absent. */
    static Row asRow(TableDefinition table, Row key) {
        ByteWriter out = new ByteWriter(32);
        CellWriter cells = new CellWriter(out);
        for (int column = 0; column < table.columns().size(); column++) {
            if (table.key().contains(column)) {
                cells.copy(key, table.key().indexOf(column));
            } else {
                cells.absent();
            }
        }
        return Row.of(out.toByteArray());
    }

    /**
     * Returns null unless the source's encoding follows from the target's values, as it does for integers, text and bytes.
     *
     * @param values the canonical values of the key's columns, in the table's order
     */
    static @Nullable Row ofTargetKey(TableDefinition table, List<Object> values) {
        List<Integer> inTableOrder = table.key().stream().sorted().toList();
        ByteWriter out = new ByteWriter(32);
        CellWriter cells = new CellWriter(out);
        for (int column : table.key()) {
            Object value = values.get(inTableOrder.indexOf(column));
            LogicalType type = table.columns().get(column).type();
            if (type == LogicalType.BINARY && value instanceof BinaryValue bytes) {
                cells.bytes(bytes.array, 0, bytes.array.length);
            } else if (type == LogicalType.TEXT && value instanceof String text) {
                cells.text(text);
            } else if (isInteger(type) && value instanceof String text && text.matches("-?\\d{1,18}")) {
                cells.integer(Long.parseLong(text));
            } else {
                return null;
            }
        }
        return Row.of(out.toByteArray());
    }

    static boolean isInteger(LogicalType type) {
        return type == LogicalType.INTEGER || type == LogicalType.UNSIGNED;
    }
}
