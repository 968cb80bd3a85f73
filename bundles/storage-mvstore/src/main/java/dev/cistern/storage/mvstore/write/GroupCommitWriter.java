package dev.cistern.storage.mvstore.write;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.common.memory.MemoryBudget;
import dev.cistern.common.threads.Threads;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.StoredBlock;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Packs transactions into blocks on the caller's thread, while a thread of its own commits and syncs them. */
public final class GroupCommitWriter implements LogWriter {
    private final ActiveSegmentWriter head;
    private final Listener listener;
    private final Consumer<GroupCommitWriter> onClose;
    private final CommitQueue queue;
    private final Thread committer;
    private final @Nullable Position openedAt;
    private final WriterState state;
    private final SchemaRegistry schemas;
    private final TransactionPacker packer;
    private final StoredBlock.Encoder encoder = new StoredBlock.Encoder();
    /** Why an append broke off. Its transaction is partly queued, so nothing may follow it. */
    private @Nullable CisternException torn;

    public GroupCommitWriter(
            ActiveSegmentWriter head, Listener listener, String name, Consumer<GroupCommitWriter> onClose) {
        this.onClose = onClose;
        this.head = head;
        this.listener = listener;
        ActiveSegmentWriter.Start start = head.attachWriter();
        openedAt = start.checkpoint().position();
        state = start.state();
        schemas = new SchemaRegistry(start.schemas(), start.checkpoint().nextSchemaId());
        queue = new CommitQueue(head::commitInterval);
        packer = new TransactionPacker(start.checkpoint(), schemas, this::addPart);
        committer = new Thread(this::commitUntilClosed, "cistern-commit-" + name);
        committer.start();
    }

    @Override
    public Optional<Position> position() {
        return Optional.ofNullable(openedAt);
    }

    @Override
    public SortedMap<String, byte[]> state(String prefix) {
        return state.withPrefix(prefix);
    }

    @Override
    public Optional<byte[]> stateOf(String key) {
        return state.get(key);
    }

    @Override
    public long nextOffset() {
        return packer.nextOffset();
    }

    @Override
    public TableSchema define(TableDefinition table) {
        return schemas.define(table);
    }

    @Override
    public TableSchema schema(int id) {
        return schemas.get(id);
    }

    @Override
    public void evictSchemas() {
        schemas.evict(MemoryBudget.SHARED.cachedTables());
    }

    @Override
    public void putState(String key, byte @Nullable [] value) {
        state.put(key, value);
    }

    @Override
    public void append(Commit commit, Position position) {
        checkWhole();
        try {
            state.enqueue(queue, packer.pack(commit), position);
        } catch (RuntimeException | Error e) {
            torn = CisternException.of(e);
            throw e;
        }
    }

    @Override
    public void advance(Position position) {
        checkWhole();
        state.enqueue(queue, packer.nothing(), position);
    }

    @Override
    public void sync() {
        queue.awaitDurable();
    }

    @Override
    public void close() {
        queue.close();
        Threads.join(committer);
        onClose.accept(this);
    }

    public boolean isOpen() {
        return committer.isAlive();
    }

    /** Compressing is most of a commit's work, so the caller helps with it rather than wait for room. */
    private void addPart(Block part) {
        queue.addPart(new QueuedBlock(part, queue.isPressed() ? encoder.encode(part, head.compresses()) : null));
    }

    private void checkWhole() {
        if (torn != null) {
            throw torn;
        }
    }

    private void commitUntilClosed() {
        try {
            boolean more = true;
            while (more) {
                more = commitNext();
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            CisternException failure = CisternException.of(e);
            queue.fail(failure);
            listener.failed(failure);
        } finally {
            queue.releaseMemory();
            head.detachWriter();
        }
    }

    /** A method of its own, so that no variable keeps a batch in memory during the wait for the next. */
    private boolean commitNext() throws InterruptedException {
        CommitBatch batch = queue.take();
        if (batch == null) {
            return false;
        }
        head.write(batch);
        queue.written(batch);
        CommitBatch.Progress progress = batch.progress();
        if (progress != null) {
            state.committed(progress.ticket());
            listener.durable(progress.position());
            head.rollIfDue();
            queue.committed(progress);
        }
        return true;
    }
}
