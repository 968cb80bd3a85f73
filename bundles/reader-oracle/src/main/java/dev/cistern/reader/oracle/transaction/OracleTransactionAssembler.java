package dev.cistern.reader.oracle.transaction;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Position;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.decode.CommittedChangeHandler;
import dev.cistern.reader.oracle.decode.redo.RedoParser;
import dev.cistern.support.capture.Veil;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Buffers redo rows by transaction. A transaction is opened only at its first captured change, so other transactions do
 * not hold the position back. Only the capture thread uses an instance.
 */
public final class OracleTransactionAssembler {
    private final TransactionManager manager;
    private final Veil veil;
    private final String idSuffix;
    private final Function<RedoRow, Position> restartPositionOf;
    private final ByteWriter buffer = new ByteWriter();
    private final Map<Long, OracleTransaction> byXid = new HashMap<>();
    private final Map<Integer, OracleTransaction> bySlot = new HashMap<>();

    /**
     * Creates an assembler.
     *
     * @param idSuffix tells these transactions from those of another assembler
     * @param restartPositionOf gives the position from which a row would be mined again
     */
    public OracleTransactionAssembler(
            TransactionManager manager, Veil veil, String idSuffix, Function<RedoRow, Position> restartPositionOf) {
        this.idSuffix = idSuffix;
        this.manager = manager;
        this.veil = veil;
        this.restartPositionOf = restartPositionOf;
    }

    /** Accepts DDL, a change of a captured table, or an undo row of such a change. */
    public void addChange(RedoRow row) {
        if (RedoParser.isOfTemporaryTable(row.sql())) {
            return;
        }
        OracleTransaction open = find(row);
        if (!row.undo()) {
            (open != null ? open : begin(row)).add(row);
        } else if (open != null && !RedoRowGroup.isLobOperation(row.operationCode())) {
            open.undo(row);
            // Instance recovery may undo all changes without a final ROLLBACK row, so an empty transaction is ended
            // here.
            if (open.isEmpty()) {
                rollback(row);
            }
        }
    }

    /** Accepts a row that belongs to no transaction. DDL is taken as it is, and a change of a row leaves a gap for its table. */
    public void addUncertain(RedoRow row) {
        if (row.operationCode() == RedoRow.DDL) {
            addChange(row);
        } else if (!RedoParser.isOfTemporaryTable(row.sql())) {
            begin(row).addUncertain(row);
        }
    }

    /** Ends the row's transaction and discards its changes. */
    public void rollback(RedoRow row) {
        end(row).ifPresent(Transaction::rollback);
    }

    /** Ends the row's transaction and returns its changes, or empty if it had no captured change. */
    public Optional<ChangeSource> commit(RedoRow row, CommittedChangeHandler handler) {
        return end(row).map(transaction -> transaction.commit(new RedoRowMerger(veil, handler)));
    }

    private OracleTransaction begin(RedoRow row) {
        OracleTransaction open = new OracleTransaction(
                manager.begin(row.transactionId() + idSuffix, restartPositionOf.apply(row)), row, veil, buffer);
        byXid.put(row.xid(), open);
        bySlot.put(row.slot(), open);
        return open;
    }

    private Optional<Transaction> end(RedoRow row) {
        OracleTransaction open = find(row);
        if (open == null) {
            return Optional.empty();
        }
        byXid.remove(open.xid());
        bySlot.remove(row.slot(), open);
        return Optional.of(open.transaction());
    }

    private @Nullable OracleTransaction find(RedoRow row) {
        OracleTransaction exact = row.hasPartialXid() ? null : byXid.get(row.xid());
        OracleTransaction slotHolder = exact == null ? bySlot.get(row.slot()) : null;
        return slotHolder != null && slotHolder.mayOwn(row) ? slotHolder : exact;
    }
}
