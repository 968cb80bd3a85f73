package dev.cistern.reader.oracle.transaction;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Op;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import java.util.Map;

/** Takes what survives of a committed transaction, in log order, and makes records of it. */
public interface CommittedChangeHandler {
    /**
     * One statement's change to one row, with its LOBs put together.
     *
     * @param first the first of its mined rows
     * @param rowId may name no row
     * @param values those that were set; {@link RedoLiteral#UNKNOWN} where the log does not show the whole value
     */
    record RowChange(
            RedoRow first, Op op, String rowId, Map<String, RedoLiteral> before, Map<String, RedoLiteral> values) {}

    /** Whether the rows of an object are captured. Nothing of the others is parsed. */
    boolean wants(RedoRow row, ChangeSink records);

    void row(RowChange change, ChangeSink records);

    void ddl(RedoRow row, ChangeSink records);

    /** It is not certain which changes this undo row reversed. */
    void doubt(RedoRow undo, ChangeSink records);

    /** The name of a row's table, for a message. */
    String tableOf(RedoRow row);
}
