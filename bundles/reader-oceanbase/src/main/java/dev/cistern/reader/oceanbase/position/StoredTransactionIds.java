package dev.cistern.reader.oceanbase.position;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.reader.ReaderState;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * The ids of stored transactions that committed at or after the store's position. The proxy sends those again after a
 * reconnect, and the reader drops them by id. The ids are kept in the reader's state, so they become durable together
 * with the position. Only the capture thread uses an instance.
 */
public final class StoredTransactionIds {
    private static final String PREFIX = "tx:";

    private record Stored(String key, long commitMicros) {}

    private final ReaderState state;
    private final Queue<Stored> byTime = new PriorityQueue<>(Comparator.comparingLong(Stored::commitMicros));

    public StoredTransactionIds(ReaderState state) {
        this.state = state;
        for (String key : state.keys(PREFIX)) {
            byTime.add(new Stored(key, new ByteReader(state.get(key).orElseThrow()).varLong()));
        }
    }

    public boolean contains(String id) {
        return state.get(PREFIX + id).isPresent();
    }

    public void add(String id, long commitMicros) {
        state.put(PREFIX + id, new ByteWriter(10).putVarLong(commitMicros).toByteArray());
        byTime.add(new Stored(PREFIX + id, commitMicros));
    }

    public void removeBefore(long micros) {
        while (!byTime.isEmpty() && byTime.element().commitMicros() < micros) {
            state.remove(byTime.remove().key());
        }
    }
}
