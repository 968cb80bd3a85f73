package dev.cistern.client;

import java.time.Instant;
import java.util.List;

/** A committed transaction of the source. */
public final class Transaction {
    private final List<ChangeRecord> changes;
    private final ChangeRecord commit;

    Transaction(List<ChangeRecord> changes, ChangeRecord commit) {
        this.changes = List.copyOf(changes);
        this.commit = commit;
    }

    public String id() {
        return commit.transactionId();
    }

    public Instant time() {
        return commit.time();
    }

    /** The records between the transaction's {@code begin} and {@code commit}. */
    public List<ChangeRecord> changes() {
        return changes;
    }

    /** The offset to resume from after this transaction. */
    public long nextOffset() {
        return commit.offset() + 1;
    }

    @Override
    public String toString() {
        return id() + " " + changes;
    }
}
