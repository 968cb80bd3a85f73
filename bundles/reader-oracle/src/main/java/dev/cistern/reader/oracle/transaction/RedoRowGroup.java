package dev.cistern.reader.oracle.transaction;

import dev.cistern.api.CisternException;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.decode.redo.RedoParser;
import dev.cistern.reader.oracle.decode.redo.RedoStatement;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The mined rows of one statement's change to one table row. A change that writes LOBs takes many, and one undo row
 * reverses them all. Nothing marks where such a group ends, so it is told from the rows' shapes.
 */
final class RedoRowGroup {
    private final long number;
    private final RedoRow head;

    /** The large columns that it has set. */
    private final Set<String> written = new HashSet<>();

    private int code;
    private String rowId;
    private int rows = 1;
    private boolean doubtful;
    private @Nullable RedoStatement headStatement;

    RedoRowGroup(long number, RedoRow head) {
        this.number = number;
        this.head = head;
        rowId = head.rowId();
        code = isLobCode(head.code()) ? RedoRow.UPDATE : head.code();
        if (isLobCode(head.code())) {
            written.add(headStatement().column());
        }
    }

    static boolean isLobCode(int code) {
        return code >= RedoRow.LOB_LOCATOR && code != RedoRow.UNSUPPORTED;
    }

    UndoKey undoKey() {
        return new UndoKey(number, head.object(), code, rowId, rows > 1, doubtful);
    }

    /** Takes a row in if it belongs here. */
    boolean take(RedoRow row) {
        boolean taken = row.object() == head.object()
                && (code == RedoRow.INSERT || code == RedoRow.UPDATE)
                && switch (row.code()) {
                    case RedoRow.INSERT -> takeLateInsert(row);
                    case RedoRow.UPDATE -> !RedoRow.isReal(rowId) && takeFilling(row);
                    default -> isLobCode(row.code()) && takeLobCall(row);
                };
        rows += taken ? 1 : 0;
        return taken;
    }

    /** The writes of a LOB can come before the insert of their row. */
    private boolean takeLateInsert(RedoRow row) {
        boolean taken =
                isHeadless() && !RedoRow.isReal(rowId) && isSameRow(read(row).values());
        if (taken) {
            code = RedoRow.INSERT;
            rowId = row.rowId();
            doubtful = false;
        }
        return taken;
    }

    /** The update that ends a group sets its small LOBs. Unlike other columns, those never stand in the WHERE. */
    private boolean takeFilling(RedoRow row) {
        RedoStatement update = read(row);
        Set<String> columns = update.values().keySet();
        boolean taken = !columns.isEmpty()
                && Collections.disjoint(columns, update.where().keySet())
                && Collections.disjoint(columns, written)
                && (RedoRow.isReal(row.rowId())
                        || (code == RedoRow.INSERT && columns.stream().allMatch(this::awaits)))
                && isSameRow(update.where());
        if (taken) {
            doubtful |= isHeadless();
            written.addAll(columns);
            rowId = row.rowId();
        }
        return taken;
    }

    private boolean takeLobCall(RedoRow row) {
        RedoStatement call = read(row);
        boolean again = written.contains(call.column());
        boolean opensDocument = row.code() == RedoRow.XML_BEGIN || row.code() == RedoRow.LONG_STRING_BEGIN;
        boolean fits;
        if (RedoRow.isReal(rowId)) {
            fits = opensDocument
                    ? code == RedoRow.INSERT && !again
                    : isHeadless() && again && rowId.equals(row.rowId());
        } else {
            boolean startsOver =
                    opensDocument || (call.offset() == 1 && rows > (head.code() == RedoRow.LOB_TRIM ? 1 : 0));
            fits = !(again && startsOver) && (opensDocument || !RedoRow.isReal(row.rowId()));
        }
        if (!fits || !isSameRow(call.where())) {
            return false;
        }
        doubtful |= isHeadless() && !again;
        // A trim before the writes does not make the first of them a new start.
        if (row.code() != RedoRow.LOB_TRIM) {
            written.add(call.column());
        }
        return true;
    }

    private boolean isHeadless() {
        return isLobCode(head.code()) && code == RedoRow.UPDATE;
    }

    private boolean awaits(String column) {
        return headStatement().values().getOrDefault(column, RedoLiteral.NULL).isEmptyLob();
    }

    private boolean isSameRow(Map<String, RedoLiteral> other) {
        Map<String, RedoLiteral> row = headStatement().after();
        return other.entrySet().stream().allMatch(cell -> {
            RedoLiteral own = row.get(cell.getKey());
            return own == null || own.isEmptyLob() || own.equals(cell.getValue());
        });
    }

    private RedoStatement headStatement() {
        if (headStatement == null) {
            headStatement = read(head);
        }
        return headStatement;
    }

    /** Text that cannot be read matters only if it is committed, and fails then. */
    private static RedoStatement read(RedoRow row) {
        try {
            return RedoParser.parse(row.sql());
        } catch (CisternException e) {
            return RedoParser.parse("Unsupported");
        }
    }
}
