package dev.cistern.api.reader;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Key-value state that a reader stores with its position, such as its schema history. Changed keys become durable
 * atomically with the next position that the reader passes to {@link Capture}, so the stored state always matches the
 * stored position. Reads see changes that are not yet durable. Only the capture thread may use it.
 *
 * <p>Reads go to disk, so a reader should cache whatever it needs for every change.
 */
@ProviderType
public interface ReaderState {
    /** Returns all keys. */
    default Set<String> keys() {
        return keys("");
    }

    /** Returns the keys that start with a prefix. */
    Set<String> keys(String prefix);

    /** Returns a key's value; empty if the key is not set. The caller must not modify the array. */
    Optional<byte[]> get(String key);

    /** Sets a key's value. The caller must not modify the array afterwards. */
    void put(String key, byte[] value);

    /** Removes a key, if it is set. */
    void remove(String key);

    /** Removes all keys. */
    default void clear() {
        List.copyOf(keys()).forEach(this::remove);
    }
}
