package dev.cistern.runtime.capture;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.runtime.snapshot.LogAppender;
import dev.cistern.runtime.state.SourceKindState;
import dev.cistern.runtime.state.TableCounter;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A log's writer, at which the reader and the snapshots take turns. It counts what it appends. */
public final class SharedWriter implements LogAppender {
    private final LogWriter writer;
    private final TableCounter counter;

    /** Fair, since a reader with a backlog would never let go for long. */
    private final ReentrantLock turn = new ReentrantLock(true);

    /** The reader's, which belongs to its next position. A snapshot's commit must not take it along. */
    private final Map<String, Optional<byte[]>> heldState = new ConcurrentHashMap<>();

    private @Nullable Position position;

    /** Whether the reader's own append is under way. Only its thread uses this. */
    private boolean appending;

    SharedWriter(LogWriter writer) {
        this.writer = writer;
        counter = new TableCounter(writer);
    }

    Optional<Position> openedPosition() {
        return writer.position();
    }

    /** For the reader, in its turn or not. */
    public void holdState(String key, byte @Nullable [] value) {
        if (appending) {
            writer.putState(key, value);
        } else {
            heldState.put(key, Optional.ofNullable(value));
        }
    }

    /** A key of the state, with the reader's changes that are held. */
    public Optional<byte[]> stateOf(String key) {
        Optional<byte[]> held = heldState.get(key);
        return held != null ? held : writer.stateOf(key);
    }

    public Set<String> keys(String prefix) {
        Set<String> keys = new HashSet<>(writer.state(prefix).keySet());
        heldState.forEach((key, value) -> {
            if (value.isEmpty()) {
                keys.remove(key);
            } else if (key.startsWith(prefix)) {
                keys.add(key);
            }
        });
        return keys;
    }

    void noteServer(String server) {
        runInTurn(() -> SourceKindState.noteServer(writer, server));
    }

    /**
     * For the reader. The transaction is made in its turn.
     *
     * @param othersOpen whether buffered records of other transactions may still name a schema
     */
    void append(Supplier<Commit> commit, Position after, boolean othersOpen) {
        takeTurn(after);
        appending = true;
        try {
            writer.append(counter.counting(commit.get()), after);
            if (!othersOpen) {
                writer.evictSchemas();
            }
        } finally {
            appending = false;
            turn.unlock();
        }
    }

    /** For the reader. */
    void advance(Position to) {
        takeTurn(to);
        try {
            writer.advance(to);
        } finally {
            turn.unlock();
        }
    }

    @Override
    public <T> T withLock(Supplier<T> work) {
        turn.lock();
        try {
            return work.get();
        } finally {
            turn.unlock();
        }
    }

    @Override
    public Map<String, byte[]> state(String prefix) {
        return writer.state(prefix);
    }

    @Override
    public TableSchema define(TableDefinition table) {
        return withLock(() -> writer.define(table));
    }

    @Override
    public TableSchema schema(int id) {
        return writer.schema(id);
    }

    @Override
    public long nextOffset() {
        return writer.nextOffset();
    }

    @Override
    public void putState(String key, byte @Nullable [] value) {
        writer.putState(key, value);
    }

    @Override
    public void insert(ChangeSource records) {
        Position here = requireNonNull(position);
        TransactionInfo info =
                new TransactionInfo("snapshot:" + writer.nextOffset(), System.currentTimeMillis() * 1000, Fields.NONE);
        writer.append(counter.counting(new Commit(info, here.text(), records)), here);
    }

    @Override
    public void sync() {
        writer.sync();
    }

    @Override
    public void checkWritable() {
        writer.advance(requireNonNull(position));
        writer.sync();
    }

    private void takeTurn(Position next) {
        turn.lock();
        position = next;
        if (!heldState.isEmpty()) {
            heldState.forEach((key, value) -> writer.putState(key, value.orElse(null)));
            heldState.clear();
        }
    }
}
