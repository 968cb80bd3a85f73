package dev.cistern.runtime.capture;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.runtime.commit.CommitStage;
import dev.cistern.runtime.snapshot.LogAppender;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares a log's one writer between the reader and the snapshots. A lock keeps their transactions from interleaving,
 * and every transaction passes through the chain of {@link CommitStage}s. Only the reader's thread may call
 * {@link #append}, {@link #advance} and {@link #bufferState}.
 */
final class SharedWriter implements LogAppender {
    private final LogWriter writer;

    /** The lock is fair, since a reader with a backlog would otherwise starve the snapshots. */
    private final ReentrantLock lock = new ReentrantLock(true);

    /**
     * The reader's state changes, where an empty value is a removal. They belong to the reader's next position, so a
     * snapshot's commit must not store them earlier.
     */
    private final Map<String, Optional<byte[]>> bufferedState = new ConcurrentHashMap<>();

    private List<CommitStage> stages = List.of();
    private @Nullable Position position;

    /** Whether the reader's append is under way. Only the reader's thread uses this field. */
    private boolean appending;

    SharedWriter(LogWriter writer) {
        this.writer = writer;
    }

    /** Must precede the first append. The constructor cannot take the stages, because they need this writer. */
    void setStages(List<CommitStage> stages) {
        this.stages = stages;
    }

    /** Whether the reader has started. Only its thread may ask. */
    boolean hasPosition() {
        return position != null;
    }

    /** The underlying writer, for stages, which run under the lock. */
    LogWriter log() {
        return writer;
    }

    /** The position that was durable when the writer was opened. Empty for a new log. */
    Optional<Position> openedPosition() {
        return writer.positionAtOpen();
    }

    /**
     * Changes the reader's state, as part of its append under way or else with its next position. Null removes the key.
     */
    void bufferState(String key, byte @Nullable [] value) {
        if (appending) {
            writer.putState(key, value);
        } else {
            bufferedState.put(key, Optional.ofNullable(value));
        }
    }

    /** The part of the state under a prefix, whose changes are stored with the reader's next position. */
    ReaderState readerState(String prefix) {
        return new BufferedReaderState(this, prefix);
    }

    /** A value of the state, including the reader's buffered changes. */
    Optional<byte[]> stateOf(String key) {
        Optional<byte[]> buffered = bufferedState.get(key);
        return buffered != null ? buffered : writer.stateValue(key);
    }

    Set<String> keys(String prefix) {
        Set<String> keys = new HashSet<>(writer.stateWithPrefix(prefix).keySet());
        bufferedState.forEach((key, value) -> {
            if (value.isEmpty()) {
                keys.remove(key);
            } else if (key.startsWith(prefix)) {
                keys.add(key);
            }
        });
        return keys;
    }

    /**
     * Appends one of the reader's transactions.
     *
     * @param othersOpen whether other transactions are open, whose buffered records keep their schemas from being
     *     evicted
     */
    void append(Commit commit, Position after, boolean othersOpen) {
        lockAndMoveTo(after);
        appending = true;
        try {
            appendThroughStages(commit, after, CommitStage.Origin.READER);
            if (!othersOpen) {
                writer.evictSchemas();
            }
        } finally {
            appending = false;
            lock.unlock();
        }
    }

    /** Moves the reader's position without appending anything. */
    void advance(Position to) {
        lockAndMoveTo(to);
        try {
            writer.advance(to);
        } finally {
            lock.unlock();
        }
    }

    @Override
    public <T> T withLock(Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public Map<String, byte[]> state(String prefix) {
        return writer.stateWithPrefix(prefix);
    }

    @Override
    public TableSchema define(TableDefinition table) {
        return withLock(() -> writer.defineSchema(table));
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
        insert(TransactionInfo.SNAPSHOT_PREFIX, records, CommitStage.Origin.SNAPSHOT);
    }

    /** Like {@link #insert}, for the records of a read that only fills the kept rows. */
    void insertSilently(ChangeSource records) {
        insert(TransactionInfo.REPAIR_PREFIX, records, CommitStage.Origin.SILENT_READ);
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

    private void insert(String idPrefix, ChangeSource records, CommitStage.Origin origin) {
        Position current = requireNonNull(position);
        TransactionInfo info =
                new TransactionInfo(idPrefix + writer.nextOffset(), System.currentTimeMillis() * 1000, Fields.NONE);
        appendThroughStages(new Commit(info, current.text(), records), current, origin);
    }

    private void appendThroughStages(Commit commit, Position after, CommitStage.Origin origin) {
        Commit staged = commit;
        for (CommitStage stage : stages) {
            staged = stage.wrap(staged, after, origin);
        }
        writer.append(staged, after);
    }

    /** Takes the lock, and flushes the buffered state, which belongs to this position. The caller must unlock. */
    private void lockAndMoveTo(Position next) {
        lock.lock();
        position = next;
        if (!bufferedState.isEmpty()) {
            bufferedState.forEach((key, value) -> writer.putState(key, value.orElse(null)));
            bufferedState.clear();
        }
    }
}
