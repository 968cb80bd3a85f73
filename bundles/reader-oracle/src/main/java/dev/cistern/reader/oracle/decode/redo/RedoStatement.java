package dev.cistern.reader.oracle.decode.redo;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A parsed SQL_REDO text. A column that the text does not list is unknown, not null.
 *
 * @param where the before image, from the WHERE clause
 * @param values the values that an insert or an update sets
 * @param rowId empty unless the text has a ROWID
 * @param column the column of a LOB or XML operation; empty if the text does not name one
 * @param data the data of a LOB write
 * @param amount the characters or bytes that a LOB write writes, or the length after a LOB trim
 * @param offset where a LOB write starts, counting from 1
 */
public record RedoStatement(
        Operation operation,
        String owner,
        String table,
        Map<String, RedoLiteral> where,
        Map<String, RedoLiteral> values,
        String rowId,
        String column,
        RedoLiteral data,
        long amount,
        long offset) {
    /** The kinds of statement. */
    public enum Operation {
        INSERT,
        UPDATE,
        DELETE,
        LOB_LOCATOR,
        LOB_WRITE,
        LOB_TRIM,
        /** Any other call of DBMS_LOB. */
        LOB_EDIT,
        /** The start of an XML document or an extended string, whose value is looked up. */
        XML_BEGIN,
        UNSUPPORTED,
        /** A change of a temporary table. */
        IGNORE
    }

    /** Stands for a change that LogMiner cannot express as SQL. */
    public static final RedoStatement UNSUPPORTED =
            new RedoStatement(Operation.UNSUPPORTED, "", "", Map.of(), Map.of(), "", "", RedoLiteral.UNKNOWN, 0, 0);

    /** The after image, as far as the text shows it. */
    public Map<String, RedoLiteral> after() {
        Map<String, RedoLiteral> after = new LinkedHashMap<>(where);
        after.putAll(values);
        return after;
    }
}
