package dev.cistern.transactions;

import dev.cistern.api.model.Position;
import dev.cistern.api.transaction.OpenTransaction;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.api.transaction.TransactionManager;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Tracks the open transactions, and gives each begin, change and savepoint a sequence number in log order. Only the
 * capture thread uses it, except for {@link #list()}.
 */
final class SpillingTransactionManager implements TransactionManager {
    private final ChunkPool pool;
    private final Map<String, BufferedTransaction> byId = new HashMap<>();
    /** The open transactions by start sequence. Guarded by its own monitor, because other threads list it. */
    private final NavigableMap<Long, BufferedTransaction> byStart = new TreeMap<>();

    private long sequence;

    SpillingTransactionManager(ChunkPool pool) {
        this.pool = pool;
    }

    @Override
    public Transaction begin(String id, Position start) {
        if (byId.containsKey(id)) {
            throw new IllegalStateException("Transaction " + id + " is already open");
        }
        BufferedTransaction transaction = new BufferedTransaction(
                this, id, new BufferedTransaction.Start(nextSequence(), start), new ChangeBuffer(pool));
        add(transaction);
        return transaction;
    }

    @Override
    public Optional<Transaction> find(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    @Override
    public Optional<Position> oldestStart() {
        synchronized (byStart) {
            return Optional.ofNullable(byStart.firstEntry())
                    .map(oldest -> oldest.getValue().start().position());
        }
    }

    @Override
    public List<OpenTransaction> list() {
        synchronized (byStart) {
            return byStart.values().stream().map(BufferedTransaction::describe).toList();
        }
    }

    @Override
    public void close() {
        byId.clear();
        synchronized (byStart) {
            byStart.clear();
        }
        pool.close();
    }

    long nextSequence() {
        return sequence++;
    }

    void add(BufferedTransaction transaction) {
        byId.put(transaction.id(), transaction);
        synchronized (byStart) {
            byStart.put(transaction.start().sequence(), transaction);
        }
    }

    void remove(BufferedTransaction transaction) {
        byId.remove(transaction.id());
        synchronized (byStart) {
            byStart.remove(transaction.start().sequence());
        }
    }
}
