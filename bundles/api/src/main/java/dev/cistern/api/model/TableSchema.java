package dev.cistern.api.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table definition with the id that a log has assigned to it. Records refer to their definition by this id.
 *
 * @param id a positive number that never refers to another definition within one log
 * @param mask set only in the schema that a reader writes with. Its definition then has the source's types, and the log's
 *     definition under the same id has those of the masked values.
 */
public record TableSchema(
        int id, TableDefinition definition, @Nullable CellMask mask) {
    public TableSchema(int id, TableDefinition definition) {
        this(id, definition, null);
    }

    /** Returns whether a column's values are replaced when they are written with this schema. */
    public boolean masks(int column) {
        return mask != null && mask.covers(column);
    }

    public TableId table() {
        return definition.id();
    }

    public List<Column> columns() {
        return definition.columns();
    }
}
