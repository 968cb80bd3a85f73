package dev.cistern.storage.mvstore.write;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.api.threads.Threads;
import dev.cistern.storage.mvstore.disk.Block;
import dev.cistern.storage.mvstore.disk.StoredBlock;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Packs transactions into blocks on the caller's thread, while a thread of its own commits and syncs them. */
public final class GroupCommitWriter implements LogWriter {
    private final Head head;
    private final Listener listener;
    private final Consumer<GroupCommitWriter> onClose;
    private final CommitQueue queue;
    private final Thread committer;
    private final @Nullable Position openedAt;
    private final Map<String, byte[]> openedState;
    private final SchemaRegistry schemas;
    private final TransactionPacker packer;
    private final StoredBlock.Encoder encoder = new StoredBlock.Encoder();
    private final Map<String, Optional<byte[]>> changedState = new HashMap<>();

    /** Set while a transaction is being appended; an exception leaves it set. */
    private boolean torn;

    public GroupCommitWriter(Head head, Listener listener, String name, Consumer<GroupCommitWriter> onClose) {
        this.onClose = onClose;
        this.head = head;
        this.listener = listener;
        Head.Start start = head.attachWriter();
        openedAt = start.checkpoint().position();
        openedState = start.state();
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
    public Map<String, byte[]> state() {
        return Collections.unmodifiableMap(openedState);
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
    public void putState(String key, byte @Nullable [] value) {
        changedState.put(key, Optional.ofNullable(value));
    }

    @Override
    public void append(Commit commit, Position position) {
        checkWhole();
        torn = true;
        queue.addEnd(packer.pack(commit), position, changedState);
        changedState.clear();
        torn = false;
    }

    @Override
    public void advance(Position position) {
        checkWhole();
        queue.addEnd(packer.nothing(), position, changedState);
        changedState.clear();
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
        if (torn) {
            throw new IllegalStateException("An earlier append failed; open a new writer");
        }
    }

    private void commitUntilClosed() {
        try {
            for (Batch batch = queue.take(); batch != null; batch = queue.take()) {
                head.write(batch);
                Batch.Progress progress = batch.progress();
                if (progress != null) {
                    listener.durable(progress.position());
                    head.rollIfDue();
                    queue.committed(progress);
                }
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            CisternException failure = CisternException.of(e);
            queue.fail(failure);
            listener.failed(failure);
        } finally {
            head.detachWriter();
        }
    }
}
