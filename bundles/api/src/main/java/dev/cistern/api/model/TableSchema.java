package dev.cistern.api.model;

import java.util.List;

/**
 * A definition that a log has numbered, so that records can refer to it.
 *
 * @param id positive; within one log it never means another definition
 */
public record TableSchema(int id, TableDefinition definition) {
    public TableId table() {
        return definition.id();
    }

    public List<Column> columns() {
        return definition.columns();
    }
}
