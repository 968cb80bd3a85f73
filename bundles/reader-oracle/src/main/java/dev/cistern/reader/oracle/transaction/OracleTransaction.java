package dev.cistern.reader.oracle.transaction;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.support.capture.Veil;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One open transaction. Its rows are buffered in the transaction manager; this object holds only the state that is
 * needed to assign the next row to a {@link RedoRowGroup}. Each group is buffered as a subtransaction, so that an undo
 * row can drop the whole group. Only the capture thread uses an instance.
 */
final class OracleTransaction {
    /** A buffered entry is a tag byte followed by a redo row. This tag marks the first row of a group. */
    static final int GROUP_START = 0;

    static final int GROUP_CONTINUATION = 1;

    /** Tags a row whose effect is unknown, such as an undo row that does not say which changes it reverses. */
    static final int UNCERTAIN = 2;

    private final Transaction transaction;
    private final Veil veil;
    private final ByteWriter buffer;
    private final long xid;
    private final long firstScn;
    private final boolean partialXid;
    private long groupCount;
    private long survivingGroups;
    private @Nullable RedoRowGroup group;
    private String locator = "";
    private String locatorRowId = "";

    OracleTransaction(Transaction transaction, RedoRow first, Veil veil, ByteWriter buffer) {
        this.transaction = transaction;
        this.veil = veil;
        this.buffer = buffer;
        xid = first.xid();
        firstScn = first.scn();
        partialXid = first.hasPartialXid();
    }

    Transaction transaction() {
        return transaction;
    }

    long xid() {
        return xid;
    }

    /**
     * Whether a row in this transaction's undo slot belongs to the transaction, given that one of the two XIDs is
     * partial. A rollback below the first SCN belongs to an earlier transaction in the slot.
     */
    boolean mayOwn(RedoRow row) {
        return (partialXid || row.hasPartialXid())
                && (row.operationCode() != RedoRow.ROLLBACK || row.scn() >= firstScn);
    }

    boolean isEmpty() {
        return survivingGroups == 0;
    }

    void add(RedoRow mined) {
        if (mined.operationCode() == RedoRow.LOB_LOCATOR) {
            locator = mined.sql();
            locatorRowId = mined.rowId();
            // A locator with a real ROWID starts a separate DBMS_LOB call, which is undone separately and so starts a
            // group.
            group = RedoRow.isRealRowId(locatorRowId) ? null : group;
            return;
        }
        RedoRow row = withLocator(mined);
        RedoRowGroup current = group;
        boolean continuesGroup = current != null && current.tryAdd(row);
        if (current == null || !continuesGroup) {
            current = new RedoRowGroup(++groupCount, row);
            survivingGroups++;
        }
        group = current;
        buffer(continuesGroup ? GROUP_CONTINUATION : GROUP_START, row, current.undoKey());
    }

    /** Cancels the newest surviving change that an undo row reverses. */
    void undo(RedoRow undo) {
        group = null;
        UndoSearch search = new UndoSearch(undo);
        boolean found = transaction.cancelNewest(search);
        UndoKey key = search.last;
        if (found && key != null) {
            survivingGroups--;
            if (key.hasEarlierRows()) {
                transaction.dropSubtransaction(key.group());
            }
        }
        if (!found || key == null || key.ambiguous()) {
            addUncertain(undo);
        }
    }

    /** Adds a row whose effect on its table is unknown. */
    void addUncertain(RedoRow row) {
        survivingGroups++;
        buffer(UNCERTAIN, row.withRowIdAndSql("", ""), new UndoKey(++groupCount, 0, 0, "", false, false));
    }

    /** Adds the last locator's SQL and ROWID to a DBMS_LOB call, so that the call names its row and column. */
    private RedoRow withLocator(RedoRow row) {
        if (row.operationCode() < RedoRow.LOB_WRITE || row.operationCode() > RedoRow.LOB_ERASE) {
            return row;
        }
        return row.withRowIdAndSql(
                RedoRow.isRealRowId(locatorRowId) ? locatorRowId : row.rowId(),
                row.sql().stripLeading().startsWith("DECLARE") ? row.sql() : locator + "\n" + row.sql());
    }

    private void buffer(int kind, RedoRow row, UndoKey key) {
        transaction.add(veil.cover(row.writeTo(buffer.clear().put(kind))), key.group(), key.encode());
    }

    /** Tests the buffered undo keys from newest to oldest. Only the newest key of each group is compared. */
    private static final class UndoSearch implements Predicate<ByteReader> {
        private final RedoRow undo;
        private @Nullable UndoKey last;

        UndoSearch(RedoRow undo) {
            this.undo = undo;
        }

        @Override
        public boolean test(ByteReader encoded) {
            UndoKey key = UndoKey.read(encoded);
            UndoKey newer = last;
            if (key.operationCode() == 0 || (newer != null && newer.group() == key.group())) {
                return false;
            }
            last = key;
            return key.isReversedBy(undo, newer == null);
        }
    }
}
