package dev.cistern.formats;

import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.common.memory.HeapShare;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a renderer has prepared for each of a log's schemas. Not thread-safe. */
public final class SchemaCache<T> {
    /** Each takes some kilobytes, and a log has a new one after every DDL. */
    private static final long MAX_SIZE = HeapShare.RENDERER_CACHE.bytes() / 4096;

    private final Function<TableDefinition, T> prepare;
    private final Map<Integer, T> prepared = new HashMap<>();
    private @Nullable T last;
    private int lastId;

    public SchemaCache(Function<TableDefinition, T> prepare) {
        this.prepare = prepare;
    }

    public T get(TableSchema schema) {
        if (last == null || schema.id() != lastId) {
            if (prepared.size() >= MAX_SIZE) {
                prepared.clear();
            }
            last = prepared.computeIfAbsent(schema.id(), id -> prepare.apply(schema.definition()));
            lastId = schema.id();
        }
        return last;
    }
}
