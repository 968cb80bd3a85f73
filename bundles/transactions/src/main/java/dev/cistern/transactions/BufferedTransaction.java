package dev.cistern.transactions;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Position;
import dev.cistern.api.transaction.OpenTransaction;
import dev.cistern.api.transaction.Transaction;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * An open transaction: its changes, its savepoints and its start position. Only the capture thread changes it. The
 * volatile fields let other threads call {@link #describe()}.
 */
final class BufferedTransaction implements Transaction {
    record Start(long sequence, Position position) {}

    private static final byte[] NO_KEY = {};

    private final SpillingTransactionManager manager;
    private final String id;
    private final ChangeBuffer changes;
    private final Map<String, Long> savepointsByName = new HashMap<>();
    private final NavigableMap<Long, String> savepointsInOrder = new TreeMap<>();
    private volatile Start start;
    private volatile boolean prepared;
    private boolean ended;

    BufferedTransaction(SpillingTransactionManager manager, String id, Start start, ChangeBuffer changes) {
        this.manager = manager;
        this.id = id;
        this.start = start;
        this.changes = changes;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public void add(ByteWriter change) {
        add(change, 0, NO_KEY);
    }

    @Override
    public void add(ByteWriter change, long subtransaction, byte[] undoKey) {
        requireOpen().add(manager.nextSequence(), subtransaction, undoKey, change);
    }

    @Override
    public void savepoint(String name) {
        long sequence = manager.nextSequence();
        Long previous = savepointsByName.put(name, sequence);
        if (previous != null) {
            savepointsInOrder.remove(previous);
        }
        savepointsInOrder.put(sequence, name);
    }

    @Override
    public boolean rollbackTo(String savepoint) {
        Long sequence = savepointsByName.get(savepoint);
        if (sequence == null) {
            return false;
        }
        requireOpen().truncate(sequence);
        Map<Long, String> later = savepointsInOrder.tailMap(sequence, false);
        later.values().forEach(savepointsByName::remove);
        later.clear();
        return true;
    }

    @Override
    public boolean cancelNewest(Predicate<ByteReader> undoKey) {
        return requireOpen().removeNewest(undoKey);
    }

    @Override
    public void dropSubtransaction(long subtransaction) {
        requireOpen().removeSubtransaction(subtransaction);
    }

    @Override
    public void merge(Transaction child) {
        if (!(child instanceof BufferedTransaction other) || other.manager != manager || other == this) {
            throw new IllegalArgumentException(child.id() + " cannot be merged into " + id);
        }
        requireOpen().merge(other.end());
        if (other.start.sequence() < start.sequence()) {
            manager.remove(this);
            start = other.start;
            manager.add(this);
        }
    }

    @Override
    public void prepare() {
        prepared = true;
    }

    @Override
    public ChangeSource commit() {
        return end()::drainTo;
    }

    @Override
    public void rollback() {
        end().truncate(Long.MIN_VALUE);
    }

    Start start() {
        return start;
    }

    OpenTransaction describe() {
        return new OpenTransaction(id, start.position().text(), prepared, changes.count(), changes.bytes());
    }

    private ChangeBuffer requireOpen() {
        if (ended) {
            throw new IllegalStateException("Transaction " + id + " has ended");
        }
        return changes;
    }

    private ChangeBuffer end() {
        ChangeBuffer buffer = requireOpen();
        ended = true;
        manager.remove(this);
        return buffer;
    }
}
