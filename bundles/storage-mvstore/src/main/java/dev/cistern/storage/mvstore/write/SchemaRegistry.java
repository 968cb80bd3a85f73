package dev.cistern.storage.mvstore.write;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Numbers the table definitions of one writer. A schema reaches a segment with the first block that uses it. */
final class SchemaRegistry {
    private final Map<TableDefinition, TableSchema> byDefinition = new HashMap<>();
    private final Map<Integer, TableSchema> byId = new HashMap<>();
    private int nextId;

    SchemaRegistry(Collection<TableSchema> stored, int nextId) {
        stored.forEach(this::remember);
        this.nextId = nextId;
    }

    TableSchema define(TableDefinition table) {
        TableSchema known = byDefinition.get(table);
        return known != null ? known : remember(new TableSchema(nextId++, table));
    }

    TableSchema get(int id) {
        return requireNonNull(byId.get(id), "A record uses a schema that this writer did not define");
    }

    private TableSchema remember(TableSchema schema) {
        byDefinition.put(schema.definition(), schema);
        byId.put(schema.id(), schema);
        return schema;
    }
}
