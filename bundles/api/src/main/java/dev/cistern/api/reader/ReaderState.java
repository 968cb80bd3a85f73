package dev.cistern.api.reader;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.osgi.annotation.versioning.ProviderType;

/**
 * What a reader keeps beside its position, such as schema history. Changed keys are written with the next position, so
 * the stored state always belongs to the stored position.
 */
@ProviderType
public interface ReaderState {
    /** The state is read from disk, so a reader keeps in memory what it needs for each change. */
    default Set<String> keys() {
        return keys("");
    }

    Set<String> keys(String prefix);

    Optional<byte[]> get(String key);

    void put(String key, byte[] value);

    void remove(String key);

    default void clear() {
        List.copyOf(keys()).forEach(this::remove);
    }
}
