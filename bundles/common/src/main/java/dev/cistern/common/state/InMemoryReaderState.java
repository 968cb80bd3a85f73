package dev.cistern.common.state;

import dev.cistern.api.reader.ReaderState;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A reader state that is never persisted, for reading a source's log without a store. Not thread-safe. */
public final class InMemoryReaderState implements ReaderState {
    private final Map<String, byte[]> values = new HashMap<>();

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
