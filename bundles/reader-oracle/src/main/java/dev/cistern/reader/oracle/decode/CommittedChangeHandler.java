package dev.cistern.reader.oracle.decode;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Op;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import java.util.Map;

/**
 * Receives the changes of a committed transaction that were not rolled back, in log order, and writes their records.
 */
public interface CommittedChangeHandler {
    /**
     * One statement's change to one row, with its LOB writes merged.
     *
     * @param first the first of the change's redo rows
     * @param rowId may be a placeholder; see {@link RedoRow#isRealRowId}
     * @param values the values that were set; {@link RedoLiteral#UNKNOWN} where the log does not hold the whole value
     */
    record RowChange(
            RedoRow first, Op op, String rowId, Map<String, RedoLiteral> before, Map<String, RedoLiteral> values) {}

    /** Whether the row's table is captured; if not, its SQL is not parsed. May write a gap for an unknown object. */
    boolean isCaptured(RedoRow row, ChangeSink records);

    void onRowChange(RowChange change, ChangeSink records);

    void onDdl(RedoRow row, ChangeSink records);

    /** Handles a row whose effect on its table is unknown. */
    void onUncertainChange(RedoRow row, ChangeSink records);

    /** Handles an insert, an update or a delete whose SQL is missing or cannot be parsed. */
    void onUnreadableChange(RedoRow row, ChangeSink records);

    /** The name of a row's table, for error messages. */
    String tableNameOf(RedoRow row);
}
