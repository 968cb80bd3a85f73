package dev.cistern.runtime.store;

import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.runtime.snapshot.Selector;
import dev.cistern.runtime.snapshot.Snapshots;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a reader is given: the filter, the manager and the way into the log. */
final class LogCapture implements Capture, ReaderState {
    /** Sets the reader's keys apart from those that the runtime keeps in the same commits. */
    private static final String STATE_PREFIX = "reader:";

    private final String logId;
    private final SharedWriter writer;
    private final Selector selector;
    private final Snapshots snapshots;
    private final TransactionManager transactions;
    private final CaptureHealth health;
    private final Runnable running;

    private final @Nullable Reposition order;
    private final Map<String, byte[]> state = new HashMap<>();

    LogCapture(
            String logId,
            SharedWriter writer,
            Selector selector,
            Snapshots snapshots,
            TransactionManager transactions,
            CaptureHealth health,
            Runnable running,
            @Nullable Reposition order) {
        this.order = order;
        this.logId = logId;
        this.writer = writer;
        this.selector = selector;
        this.snapshots = snapshots;
        this.transactions = transactions;
        this.health = health;
        this.running = running;
        writer.openedState().forEach((key, value) -> {
            if (key.startsWith(STATE_PREFIX)) {
                state.put(key.substring(STATE_PREFIX.length()), value);
            }
        });
    }

    @Override
    public String logId() {
        return logId;
    }

    @Override
    public Optional<Position> storedPosition() {
        return writer.openedPosition();
    }

    @Override
    public Optional<String> repositionTarget() {
        return Optional.ofNullable(order).map(Reposition::target);
    }

    @Override
    public ReaderState state() {
        return this;
    }

    @Override
    public boolean includes(TableId table) {
        return selector.captures(table);
    }

    @Override
    public TableSchema schemaOf(TableDefinition table) {
        TableDefinition projected = selector.project(table);
        return writer.inTurn(() -> writer.define(projected));
    }

    @Override
    public TransactionManager transactions() {
        return transactions;
    }

    @Override
    public void started(Position position) {
        if (order == null) {
            writer.advance(position);
        } else {
            append(Reposition.gap(writer.openedPosition().orElseThrow(), position), position);
        }
        writer.runInTurn(writer::sync);
        snapshots.start();
        running.run();
        if (order != null) {
            order.succeed();
        }
    }

    @Override
    public void commit(Commit commit, Position resume) {
        health.read(commit.transaction().timeMicros() / 1000);
        append(commit, resume);
    }

    @Override
    public void advance(Position resume) {
        writer.advance(resume);
    }

    @Override
    public void caughtUp() {
        health.caughtUp();
    }

    @Override
    public void warn(String topic, @Nullable String text) {
        health.warn(topic, text);
    }

    @Override
    public void report(String name, long value) {
        health.report(name, value);
    }

    @Override
    public Set<String> keys() {
        return Collections.unmodifiableSet(state.keySet());
    }

    @Override
    public Optional<byte[]> get(String key) {
        return Optional.ofNullable(state.get(key));
    }

    @Override
    public void put(String key, byte[] value) {
        if (!Arrays.equals(state.put(key, value), value)) {
            writer.holdState(STATE_PREFIX + key, value);
        }
    }

    @Override
    public void remove(String key) {
        if (state.remove(key) != null) {
            writer.holdState(STATE_PREFIX + key, null);
        }
    }

    private void append(Commit commit, Position resume) {
        writer.append(() -> snapshots.watching(commit, resume), resume);
    }
}
