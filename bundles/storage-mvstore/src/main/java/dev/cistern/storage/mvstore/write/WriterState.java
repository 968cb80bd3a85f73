package dev.cistern.storage.mvstore.write;

import dev.cistern.api.model.Position;
import dev.cistern.storage.mvstore.segment.BlockBuilder;
import dev.cistern.storage.mvstore.segment.Segments;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A log's state as its writer sees it: the keys in the active segment, under the changes that are not committed yet. */
final class WriterState {
    /** The ticket is that of the append or advance which carries the change. */
    private record Change(Optional<byte[]> value, long ticket) {}

    private final Segments segments;
    private final Map<String, Change> uncommitted = new ConcurrentHashMap<>();
    private final Map<String, Optional<byte[]>> unqueued = new HashMap<>();
    private long nextTicket = 1;

    WriterState(Segments segments) {
        this.segments = segments;
    }

    void put(String key, byte @Nullable [] value) {
        Optional<byte[]> changed = Optional.ofNullable(value);
        unqueued.put(key, changed);
        uncommitted.put(key, new Change(changed, nextTicket));
    }

    /** Ends a transaction in the queue, together with the changes since the last. */
    void enqueue(CommitQueue queue, BlockBuilder rest, Position position) {
        nextTicket = queue.addEnd(rest, position, unqueued) + 1;
        unqueued.clear();
    }

    /** For the thread that commits. */
    void committed(long ticket) {
        uncommitted.values().removeIf(change -> change.ticket <= ticket);
    }

    Optional<byte[]> get(String key) {
        Change change = uncommitted.get(key);
        return change != null ? change.value : segments.stateOf(key);
    }

    SortedMap<String, byte[]> withPrefix(String prefix) {
        // The changes are taken first, since one that commits meanwhile is then in the segment.
        Map<String, Change> changes = Map.copyOf(uncommitted);
        SortedMap<String, byte[]> values = segments.state(prefix);
        changes.forEach((key, change) -> {
            if (key.startsWith(prefix)) {
                values.compute(key, (same, stored) -> change.value.orElse(null));
            }
        });
        return values;
    }
}
