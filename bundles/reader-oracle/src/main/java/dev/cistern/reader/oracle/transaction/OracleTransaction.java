package dev.cistern.reader.oracle.transaction;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.support.capture.Veil;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One open transaction: its rows in the shared manager, and the little that is needed to group the next one. */
final class OracleTransaction {
    /** The first byte of what is buffered, before the row. */
    static final int FIRST = 0;

    static final int FURTHER = 1;

    /** An undo row whose reach is not certain. */
    static final int DOUBT = 2;

    private final Transaction transaction;
    private final Veil veil;
    private final ByteWriter buffer;
    private final long xid;
    private final long firstScn;
    private final boolean partial;
    private long groups;
    private long surviving;
    private @Nullable RedoRowGroup group;
    private String locator = "";
    private String locatorRowId = "";

    OracleTransaction(Transaction transaction, RedoRow first, Veil veil, ByteWriter buffer) {
        this.transaction = transaction;
        this.veil = veil;
        this.buffer = buffer;
        xid = first.xid();
        firstScn = first.scn();
        partial = first.hasPartialXid();
    }

    Transaction transaction() {
        return transaction;
    }

    long xid() {
        return xid;
    }

    /** Whether a row in this transaction's slot is its own, although one of the two has only a partial id. */
    boolean mayOwn(RedoRow row) {
        return (partial || row.hasPartialXid()) && (row.code() != RedoRow.ROLLBACK || row.scn() >= firstScn);
    }

    boolean isEmpty() {
        return surviving == 0;
    }

    void add(RedoRow mined) {
        if (mined.code() == RedoRow.LOB_LOCATOR) {
            locator = mined.sql();
            locatorRowId = mined.rowId();
            // Each call of DBMS_LOB has a locator with the real ROWID, and is undone by itself.
            group = RedoRow.isReal(locatorRowId) ? null : group;
            return;
        }
        RedoRow row = withLocator(mined);
        RedoRowGroup current = group;
        boolean further = current != null && current.take(row);
        if (current == null || !further) {
            current = new RedoRowGroup(++groups, row);
            surviving++;
        }
        group = current;
        buffer(further ? FURTHER : FIRST, row, current.undoKey());
    }

    /** Cancels the newest surviving change that an undo row reverses. */
    void undo(RedoRow undo) {
        group = null;
        Search search = new Search(undo);
        boolean found = transaction.cancelNewest(search);
        UndoKey key = search.last;
        if (found && key != null) {
            surviving--;
            if (key.hasEarlierRows()) {
                transaction.dropSubtransaction(key.group());
            }
        }
        if (!found || key == null || key.doubtful()) {
            surviving++;
            buffer(DOUBT, undo.with("", ""), new UndoKey(++groups, 0, 0, "", false, false));
        }
    }

    /** Makes a call of DBMS_LOB say by itself which row and column it concerns. */
    private RedoRow withLocator(RedoRow row) {
        if (row.code() < RedoRow.LOB_WRITE || row.code() > RedoRow.LOB_ERASE) {
            return row;
        }
        return row.with(
                RedoRow.isReal(locatorRowId) ? locatorRowId : row.rowId(),
                row.sql().stripLeading().startsWith("DECLARE") ? row.sql() : locator + "\n" + row.sql());
    }

    private void buffer(int kind, RedoRow row, UndoKey key) {
        transaction.add(veil.cover(row.writeTo(buffer.clear().put(kind))), key.group(), key.encode());
    }

    private static final class Search implements Predicate<ByteReader> {
        private final RedoRow undo;
        private @Nullable UndoKey last;

        Search(RedoRow undo) {
            this.undo = undo;
        }

        @Override
        public boolean test(ByteReader encoded) {
            UndoKey key = UndoKey.read(encoded);
            UndoKey newer = last;
            if (key.code() == 0 || (newer != null && newer.group() == key.group())) {
                return false;
            }
            last = key;
            return key.isReversedBy(undo, newer == null);
        }
    }
}
