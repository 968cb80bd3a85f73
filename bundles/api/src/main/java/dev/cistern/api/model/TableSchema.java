package dev.cistern.api.model;

import java.util.List;

/**
 * A table definition with the id that a log has assigned to it. Records refer to their definition by this id.
 *
 * @param id a positive number that never refers to another definition within one log
 */
public record TableSchema(int id, TableDefinition definition) {
    public TableId table() {
        return definition.id();
    }

    public List<Column> columns() {
        return definition.columns();
    }
}
