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

/**
 * Packs transactions into blocks on the caller's thread, while its own commit thread writes and syncs them in groups.
 * The two threads meet at a {@link CommitQueue}.
 */
public final class GroupCommitWriter implements LogWriter {
    private final CommitTarget target;
    private final Listener listener;
    private final Consumer<GroupCommitWriter> onClose;
    private final CommitQueue queue;
    private final Thread committer;
    private final @Nullable Position positionAtOpen;
    private final WriterState state;
    private final SchemaRegistry schemas;
    private final TransactionPacker packer;
    private final StoredBlock.Encoder encoder = new StoredBlock.Encoder();
    /** The failure of an earlier append. Its transaction may be partly queued, so nothing may be appended after it. */
    private @Nullable CisternException appendFailure;

    public GroupCommitWriter(CommitTarget target, Listener listener, String name, Consumer<GroupCommitWriter> onClose) {
        this.onClose = onClose;
        this.target = target;
        this.listener = listener;
        ActiveSegmentWriter.InitialState start = target.attachWriter();
        positionAtOpen = start.checkpoint().position();
        state = start.state();
        schemas = new SchemaRegistry(start.schemas(), start.checkpoint().nextSchemaId());
        queue = new CommitQueue(target::commitInterval, MemoryBudget.SHARED);
        packer = new TransactionPacker(start.checkpoint(), schemas, this::enqueueFullBlock);
        committer = new Thread(this::commitUntilClosed, "cistern-commit-" + name);
        committer.start();
    }

    @Override
    public Optional<Position> positionAtOpen() {
        return Optional.ofNullable(positionAtOpen);
    }

    @Override
    public SortedMap<String, byte[]> stateWithPrefix(String prefix) {
        return state.withPrefix(prefix);
    }

    @Override
    public Optional<byte[]> stateValue(String key) {
        return state.get(key);
    }

    @Override
    public long nextOffset() {
        return packer.nextOffset();
    }

    @Override
    public TableSchema defineSchema(TableDefinition table) {
        return schemas.define(table);
    }

    @Override
    public TableSchema schema(int id) {
        return schemas.get(id);
    }

    @Override
    public void evictSchemas() {
        schemas.evict(MemoryBudget.SHARED.maxCachedTables());
    }

    @Override
    public void putState(String key, byte @Nullable [] value) {
        state.put(key, value);
    }

    @Override
    public void append(Commit commit, Position position) {
        checkNoAppendFailed();
        try {
            state.enqueue(queue, packer.pack(commit), position);
        } catch (RuntimeException | Error e) {
            appendFailure = CisternException.of(e);
            throw e;
        }
    }

    @Override
    public void advance(Position position) {
        checkNoAppendFailed();
        state.enqueue(queue, packer.emptyBlock(), position);
    }

    @Override
    public void sync() {
        queue.awaitDurable();
    }

    @Override
    public void close() {
        queue.close();
        Threads.joinUninterruptibly(committer);
        onClose.accept(this);
    }

    public boolean isOpen() {
        return committer.isAlive();
    }

    /** Compression is most of a commit's work, so the caller compresses the block if the commit thread is behind. */
    private void enqueueFullBlock(Block part) {
        boolean compress = target.options().compress();
        StoredBlock encoded = queue.isUnderPressure() ? encoder.encode(part, compress) : null;
        queue.addPartialTransaction(new QueuedBlock(part, encoded));
    }

    private void checkNoAppendFailed() {
        if (appendFailure != null) {
            throw appendFailure;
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
            listener.onFailure(failure);
        } finally {
            queue.releaseMemory();
            target.detachWriter();
        }
    }

    /**
     * Commits one batch, and returns false once the queue is closed. This is a separate method so that no local
     * variable keeps a batch in memory during the wait for the next batch.
     */
    private boolean commitNext() throws InterruptedException {
        CommitBatch batch = queue.take();
        if (batch == null) {
            return false;
        }
        target.write(batch);
        queue.markWritten(batch);
        CommitBatch.Progress progress = batch.progress();
        if (progress != null) {
            state.markCommitted(progress.ticket());
            listener.onDurable(progress.position());
            target.afterCommit();
            queue.markCommitted(progress);
        }
        return true;
    }
}
