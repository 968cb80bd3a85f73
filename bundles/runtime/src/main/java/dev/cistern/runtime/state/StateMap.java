package dev.cistern.runtime.state;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableId;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A typed map of the log's state under one prefix. It keeps all of its values in memory, and writes a value only if it
 * changes. Not thread-safe: use it under the log writer's lock.
 */
public final class StateMap<T> {
    /** The key of a map's only value, or of the value that applies to all tables. */
    public static final String SINGLE_KEY = "*";

    private final LogState log;
    private final StateCodec<T> codec;
    private final NavigableMap<String, T> values;

    public StateMap(LogState log, StateCodec<T> codec) {
        this.log = log;
        this.codec = codec;
        values = codec.decodeAll(log.state(codec.prefix()));
    }

    /** A table's key in the log's state. A NUL separates the two names, since either may contain a dot. */
    public static String keyOf(TableId table) {
        return table.namespace() + '\0' + table.table();
    }

    public Optional<T> get(String key) {
        return Optional.ofNullable(values.get(key));
    }

    public Optional<T> first() {
        return Optional.ofNullable(values.firstEntry()).map(Map.Entry::getValue);
    }

    public List<String> keys() {
        return List.copyOf(values.keySet());
    }

    public Stream<T> values() {
        return values.values().stream();
    }

    public int size() {
        return values.size();
    }

    public void put(String key, T value) {
        if (!value.equals(values.put(key, value))) {
            log.putState(codec.prefix() + key, codec.encode(value, new ByteWriter()));
        }
    }

    public void remove(String key) {
        if (values.remove(key) != null) {
            log.putState(codec.prefix() + key, null);
        }
    }

    public void clear() {
        keys().forEach(this::remove);
    }
}
