package dev.cistern.storage.mvstore.write;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.storage.mvstore.segment.SharedDefinitions;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * Assigns ids to the table definitions of one writer. A schema is stored in a segment with the first block that uses
 * it. Once no caller references a schema, no new record can use it, so it can be evicted. If its definition is defined
 * again later, it gets a new id. Not thread-safe.
 */
final class SchemaRegistry {
    private static final class Entry {
        final int id;
        final TableDefinition definition;
        WeakReference<TableSchema> instance = new WeakReference<>(null);

        Entry(int id, TableDefinition definition) {
            this.id = id;
            this.definition = definition;
        }

        TableSchema schema() {
            TableSchema schema = instance.get();
            if (schema == null) {
                schema = new TableSchema(id, definition);
                instance = new WeakReference<>(schema);
            }
            return schema;
        }
    }

    private final Map<TableDefinition, Entry> byDefinition = new HashMap<>();
    private final Map<Integer, Entry> byId = new HashMap<>();
    private int nextId;
    private int definedSinceEviction;

    SchemaRegistry(Collection<TableSchema> stored, int nextId) {
        stored.forEach(schema -> register(schema.id(), schema.definition()));
        this.nextId = nextId;
    }

    TableSchema define(TableDefinition table) {
        Entry known = byDefinition.get(table);
        return (known != null ? known : register(nextId++, SharedDefinitions.intern(table))).schema();
    }

    TableSchema get(int id) {
        return requireNonNull(byId.get(id), "A record uses a schema that this writer did not define")
                .schema();
    }

    /**
     * Evicts the unreferenced schemas, but only once more than the given number have been defined since the last
     * eviction, so that the amortised cost of a call is small.
     */
    void evict(int threshold) {
        if (definedSinceEviction > threshold) {
            definedSinceEviction = 0;
            byId.values().removeIf(entry -> entry.instance.get() == null);
            byDefinition.values().removeIf(entry -> !byId.containsKey(entry.id));
        }
    }

    private Entry register(int id, TableDefinition definition) {
        Entry entry = new Entry(id, definition);
        byDefinition.put(definition, entry);
        byId.put(id, entry);
        definedSinceEviction++;
        return entry;
    }
}
