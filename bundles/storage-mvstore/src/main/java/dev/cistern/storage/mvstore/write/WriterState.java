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

/**
 * The log's state as its writer sees it: the keys in the active segment, overlaid with the uncommitted changes. Only
 * the appending thread changes the state, and any thread may read it.
 */
public final class WriterState {
    /** An uncommitted value, with the ticket of the append or advance that will commit it. */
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

    /** Queues the end of a transaction, together with the state changes since the previous call. */
    void enqueue(CommitQueue queue, BlockBuilder rest, Position position) {
        nextTicket = queue.addTransactionEnd(rest, position, unqueued) + 1;
        unqueued.clear();
    }

    /** Forgets the changes that are now in the segment. The commit thread calls it. */
    void markCommitted(long ticket) {
        uncommitted.values().removeIf(change -> change.ticket <= ticket);
    }

    Optional<byte[]> get(String key) {
        Change change = uncommitted.get(key);
        return change != null ? change.value : segments.stateValue(key);
    }

    SortedMap<String, byte[]> withPrefix(String prefix) {
        // Copy the changes before reading the segment, so that a change that commits in between is not missed.
        Map<String, Change> changes = Map.copyOf(uncommitted);
        SortedMap<String, byte[]> values = segments.stateWithPrefix(prefix);
        changes.forEach((key, change) -> {
            if (key.startsWith(prefix)) {
                values.compute(key, (same, stored) -> change.value.orElse(null));
            }
        });
        return values;
    }
}
