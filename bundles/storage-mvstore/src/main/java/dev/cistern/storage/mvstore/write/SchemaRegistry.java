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
 * Numbers the table definitions of one writer. A schema reaches a segment with the first block that uses it. One that no reader
 * holds any more can be evicted, since no further record can name it; its definition gets a new id if it comes again.
 */
final class SchemaRegistry {
    private static final class Entry {
        final int id;
        final TableDefinition definition;
        WeakReference<TableSchema> handedOut = new WeakReference<>(null);

        Entry(int id, TableDefinition definition) {
            this.id = id;
            this.definition = definition;
        }

        TableSchema schema() {
            TableSchema schema = handedOut.get();
            if (schema == null) {
                schema = new TableSchema(id, definition);
                handedOut = new WeakReference<>(schema);
            }
            return schema;
        }
    }

    private final Map<TableDefinition, Entry> byDefinition = new HashMap<>();
    private final Map<Integer, Entry> byId = new HashMap<>();
    private int nextId;
    private int definedSinceEviction;

    SchemaRegistry(Collection<TableSchema> stored, int nextId) {
        stored.forEach(schema -> remember(schema.id(), schema.definition()));
        this.nextId = nextId;
    }

    TableSchema define(TableDefinition table) {
        Entry known = byDefinition.get(table);
        return (known != null ? known : remember(nextId++, SharedDefinitions.of(table))).schema();
    }

    TableSchema get(int id) {
        return requireNonNull(byId.get(id), "A record uses a schema that this writer did not define")
                .schema();
    }

    /** It walks the entries only after as many have been added as are worth keeping, so a call is cheap on average. */
    void evict(int worthKeeping) {
        if (definedSinceEviction > worthKeeping) {
            definedSinceEviction = 0;
            byId.values().removeIf(entry -> entry.handedOut.get() == null);
            byDefinition.values().removeIf(entry -> !byId.containsKey(entry.id));
        }
    }

    private Entry remember(int id, TableDefinition definition) {
        Entry entry = new Entry(id, definition);
        byDefinition.put(definition, entry);
        byId.put(id, entry);
        definedSinceEviction++;
        return entry;
    }
}
