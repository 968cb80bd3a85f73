package dev.cistern.reader.oracle.transaction;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Position;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.decode.redo.RedoParser;
import dev.cistern.support.capture.Veil;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sorts mined rows into transactions. One opens with its first captured change, so idle ones hold nothing back. */
public final class OracleTransactionAssembler {
    private final TransactionManager manager;
    private final Veil veil;
    private final Function<RedoRow, Position> starts;
    private final ByteWriter buffer = new ByteWriter();
    private final Map<Long, OracleTransaction> byXid = new HashMap<>();
    private final Map<Integer, OracleTransaction> bySlot = new HashMap<>();

    /** The function says where to resume in order to read a row again. */
    public OracleTransactionAssembler(TransactionManager manager, Veil veil, Function<RedoRow, Position> starts) {
        this.manager = manager;
        this.veil = veil;
        this.starts = starts;
    }

    /** Takes DDL, a change of a captured table, or the undoing of one. */
    public void change(RedoRow row) {
        if (RedoParser.isOfTemporaryTable(row.sql())) {
            return;
        }
        OracleTransaction work = find(row);
        if (!row.undo()) {
            (work != null ? work : open(row)).add(row);
        } else if (work != null && !RedoRowGroup.isLobCode(row.code())) {
            work.undo(row);
            // A rollback by instance recovery may have no row that ends it.
            if (work.isEmpty()) {
                drop(row);
            }
        }
    }

    /** Ends the transaction of a row, and drops its changes. */
    public void drop(RedoRow row) {
        end(row).ifPresent(Transaction::rollback);
    }

    /** Ends the transaction of a row; empty if it had no captured change. */
    public Optional<ChangeSource> commit(RedoRow row, CommittedChangeHandler changes) {
        return end(row).map(transaction -> transaction.commit(new RedoRowMerger(veil, changes)));
    }

    private OracleTransaction open(RedoRow row) {
        OracleTransaction work =
                new OracleTransaction(manager.begin(row.transactionId(), starts.apply(row)), row, veil, buffer);
        byXid.put(row.xid(), work);
        bySlot.put(row.slot(), work);
        return work;
    }

    private Optional<Transaction> end(RedoRow row) {
        OracleTransaction work = find(row);
        if (work == null) {
            return Optional.empty();
        }
        byXid.remove(work.xid());
        bySlot.remove(row.slot(), work);
        return Optional.of(work.transaction());
    }

    private @Nullable OracleTransaction find(RedoRow row) {
        OracleTransaction exact = row.hasPartialXid() ? null : byXid.get(row.xid());
        OracleTransaction holder = exact == null ? bySlot.get(row.slot()) : null;
        return holder != null && holder.mayOwn(row) ? holder : exact;
    }
}
