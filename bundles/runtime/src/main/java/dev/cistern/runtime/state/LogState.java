package dev.cistern.runtime.state;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The key-value state of a log that is being written. Changes become durable together with the log's records. */
public interface LogState {
    /** The entries whose keys start with a prefix, including changes that are not durable yet. */
    Map<String, byte[]> state(String prefix);

    /** Sets a key, or removes it if the value is null, as part of the append under way or else of the next one. */
    void putState(String key, byte @Nullable [] value);
}
