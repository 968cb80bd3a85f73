package dev.cistern.runtime.undo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.Hashes;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.undo.ReferentialConstraint;
import dev.cistern.api.undo.ReferentialConstraint.Action;
import dev.cistern.api.undo.UndoDialect;
import dev.cistern.runtime.search.KeyValues;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One end of a foreign key: its columns in the parent or in the child.
 *
 * @param columns indexes into the table's definition, with -1 for a column that the log lacks
 */
record Link(
        ReferentialConstraint key,
        End end,
        TableDefinition table,
        List<Integer> columns,
        long seed,
        UndoDialect dialect) {
    enum End {
        PARENT,
        CHILD
    }

    /** The value of a link whose columns hold a null, or are unknown. */
    static final long NONE = 0;

    static Link of(ReferentialConstraint key, End end, TableDefinition table, UndoDialect dialect) {
        List<String> names = end == End.PARENT ? key.parentColumns() : key.columns();
        return new Link(
                key, end, table, names.stream().map(table::indexOf).toList(), Hashes.of(0, key.toString()), dialect);
    }

    /** Hashes the values in a row, so that a child and its parent get the same number. */
    long valueIn(@Nullable Row row) {
        long hash = seed;
        for (int part = 0; part < columns.size(); part++) {
            int column = columns.get(part);
            if (row == null || column < 0 || !row.isKnown(column) || row.isNull(column)) {
                return NONE;
            }
            String text = KeyValues.textOf(table.columns().get(column), row, column);
            String collation = key.collations().get(part);
            byte[] value = collation.isEmpty() ? text.getBytes(UTF_8) : dialect.sortKey(collation, text);
            hash = Hashes.of(hash, value, 0, value.length);
        }
        return hash;
    }

    /** What the foreign key does to the children of a row that is deleted, or else updated. */
    Action actionFor(Op parentChange) {
        return parentChange == Op.DELETE ? key.onDelete() : key.onUpdate();
    }
}
