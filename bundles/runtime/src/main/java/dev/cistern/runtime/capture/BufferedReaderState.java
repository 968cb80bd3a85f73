package dev.cistern.runtime.capture;

import dev.cistern.api.reader.ReaderState;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The part of a log's state under one prefix. Its changes are buffered, and stored with the reader's next position. */
record BufferedReaderState(SharedWriter writer, String prefix) implements ReaderState {
    @Override
    public Set<String> keys(String start) {
        return writer.keys(prefix + start).stream()
                .map(key -> key.substring(prefix.length()))
                .collect(Collectors.toSet());
    }

    @Override
    public Optional<byte[]> get(String key) {
        return writer.stateOf(prefix + key);
    }

    @Override
    public void put(String key, byte[] value) {
        if (!Arrays.equals(get(key).orElse(null), value)) {
            writer.bufferState(prefix + key, value);
        }
    }

    @Override
    public void remove(String key) {
        if (get(key).isPresent()) {
            writer.bufferState(prefix + key, null);
        }
    }
}
