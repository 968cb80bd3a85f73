package dev.cistern.runtime.filter;

import dev.cistern.api.reader.ReaderState;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** State that is never stored, for a check of settings. */
public final class MemoryState implements ReaderState {
    private final Map<String, byte[]> values = new HashMap<>();

    /** Starts with the keys of stored state that lie under a prefix, without that prefix. */
    public MemoryState(String prefix, Map<String, byte[]> stored) {
        stored.forEach((key, value) -> values.put(key.substring(prefix.length()), value));
    }

    @Override
    public Set<String> keys(String prefix) {
        return values.keySet().stream().filter(key -> key.startsWith(prefix)).collect(Collectors.toSet());
    }

    @Override
    public Optional<byte[]> get(String key) {
        return Optional.ofNullable(values.get(key));
    }

    @Override
    public void put(String key, byte[] value) {
        values.put(key, value);
    }

    @Override
    public void remove(String key) {
        values.remove(key);
    }
}
