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
 * The redo rows of one statement's change to one table row. A change that writes LOBs has many redo rows, and a single
 * undo row reverses them all. LogMiner does not mark the end of such a group, so the end is inferred from the rows'
 * operations, ROWIDs and columns.
 */
final class RedoRowGroup {
    private final long number;
    private final RedoRow firstRow;

    /** The LOB columns that the group has written. */
    private final Set<String> writtenLobs = new HashSet<>();

    private int operationCode;
    private String rowId;
    private int rowCount = 1;
    /** True if the group may span several statements, so that the effect of an undo row is uncertain. */
    private boolean ambiguous;

    private @Nullable RedoStatement firstStatement;

    RedoRowGroup(long number, RedoRow firstRow) {
        this.number = number;
        this.firstRow = firstRow;
        rowId = firstRow.rowId();
        operationCode = isLobOperation(firstRow.operationCode()) ? RedoRow.UPDATE : firstRow.operationCode();
        if (isLobOperation(firstRow.operationCode())) {
            writtenLobs.add(firstStatement().column());
        }
    }

    static boolean isLobOperation(int operationCode) {
        return operationCode >= RedoRow.LOB_LOCATOR && operationCode != RedoRow.UNSUPPORTED;
    }

    UndoKey undoKey() {
        return new UndoKey(number, firstRow.objectId(), operationCode, rowId, rowCount > 1, ambiguous);
    }

    /** Adds a row if it belongs to this group, and returns whether it did. */
    boolean tryAdd(RedoRow row) {
        boolean added = row.objectId() == firstRow.objectId()
                && (operationCode == RedoRow.INSERT || operationCode == RedoRow.UPDATE)
                && switch (row.operationCode()) {
                    case RedoRow.INSERT -> tryAddLateInsert(row);
                    case RedoRow.UPDATE -> !RedoRow.isRealRowId(rowId) && tryAddInlineLobUpdate(row);
                    default -> isLobOperation(row.operationCode()) && tryAddLobCall(row);
                };
        rowCount += added ? 1 : 0;
        return added;
    }

    /** The writes of a LOB can come before the insert of their row. */
    private boolean tryAddLateInsert(RedoRow row) {
        boolean added = isLobOnly()
                && !RedoRow.isRealRowId(rowId)
                && isSameRow(parseOrUnsupported(row).values());
        if (added) {
            operationCode = RedoRow.INSERT;
            rowId = row.rowId();
            ambiguous = false;
        }
        return added;
    }

    /**
     * The update that ends a group sets the inline LOBs. Unlike other columns, LOBs never appear in the WHERE clause.
     */
    private boolean tryAddInlineLobUpdate(RedoRow row) {
        RedoStatement update = parseOrUnsupported(row);
        Set<String> columns = update.values().keySet();
        boolean added = !columns.isEmpty()
                && Collections.disjoint(columns, update.where().keySet())
                && Collections.disjoint(columns, writtenLobs)
                && (RedoRow.isRealRowId(row.rowId())
                        || (operationCode == RedoRow.INSERT && columns.stream().allMatch(this::wasSetToEmptyLob)))
                && isSameRow(update.where());
        if (added) {
            ambiguous |= isLobOnly();
            writtenLobs.addAll(columns);
            rowId = row.rowId();
        }
        return added;
    }

    private boolean tryAddLobCall(RedoRow row) {
        RedoStatement call = parseOrUnsupported(row);
        boolean alreadyWritten = writtenLobs.contains(call.column());
        boolean opensDocument =
                row.operationCode() == RedoRow.XML_BEGIN || row.operationCode() == RedoRow.LONG_STRING_BEGIN;
        boolean fits;
        if (RedoRow.isRealRowId(rowId)) {
            fits = opensDocument
                    ? operationCode == RedoRow.INSERT && !alreadyWritten
                    : isLobOnly() && alreadyWritten && rowId.equals(row.rowId());
        } else {
            boolean startsOver = opensDocument
                    || (call.offset() == 1 && rowCount > (firstRow.operationCode() == RedoRow.LOB_TRIM ? 1 : 0));
            fits = !(alreadyWritten && startsOver) && (opensDocument || !RedoRow.isRealRowId(row.rowId()));
        }
        if (!fits || !isSameRow(call.where())) {
            return false;
        }
        ambiguous |= isLobOnly() && !alreadyWritten;
        // A trim does not count as a write, or the following write at offset 1 would seem to start a new statement.
        if (row.operationCode() != RedoRow.LOB_TRIM) {
            writtenLobs.add(call.column());
        }
        return true;
    }

    /** Whether the group began with a LOB operation and has no insert. */
    private boolean isLobOnly() {
        return isLobOperation(firstRow.operationCode()) && operationCode == RedoRow.UPDATE;
    }

    private boolean wasSetToEmptyLob(String column) {
        return firstStatement().values().getOrDefault(column, RedoLiteral.NULL).isEmptyLob();
    }

    private boolean isSameRow(Map<String, RedoLiteral> other) {
        Map<String, RedoLiteral> row = firstStatement().after();
        return other.entrySet().stream().allMatch(cell -> {
            RedoLiteral ownValue = row.get(cell.getKey());
            return ownValue == null || ownValue.isEmptyLob() || ownValue.equals(cell.getValue());
        });
    }

    private RedoStatement firstStatement() {
        if (firstStatement == null) {
            firstStatement = parseOrUnsupported(firstRow);
        }
        return firstStatement;
    }

    /** Ignores a syntax error, which matters only if the row commits. The row is parsed again then. */
    private static RedoStatement parseOrUnsupported(RedoRow row) {
        try {
            return RedoParser.parse(row.sql());
        } catch (CisternException e) {
            return RedoStatement.UNSUPPORTED;
        }
    }
}
