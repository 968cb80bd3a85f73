package dev.cistern.formats;

import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.common.memory.HeapShare;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Caches a renderer's state for each schema of one log. The cache is emptied when it is full. Not thread-safe. */
public final class SchemaCache<T> {
    /** The cache must be bounded: an entry takes a few kilobytes, and every DDL statement adds a schema. */
    private static final long MAX_SIZE = HeapShare.RENDERER_CACHE.bytes() / 4096;

    private final Function<TableDefinition, T> factory;
    private final Map<Integer, T> entries = new HashMap<>();
    private @Nullable T last;
    private int lastId;

    public SchemaCache(Function<TableDefinition, T> factory) {
        this.factory = factory;
    }

    public T get(TableSchema schema) {
        if (last == null || schema.id() != lastId) {
            if (entries.size() >= MAX_SIZE) {
                entries.clear();
            }
            last = entries.computeIfAbsent(schema.id(), id -> factory.apply(schema.definition()));
            lastId = schema.id();
        }
        return last;
    }
}
