package dev.cistern.reader.oracle.decode.redo;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What one SQL_REDO says. A column that is not listed is unknown, not null.
 *
 * @param where the row before
 * @param values those that an insert or an update sets
 * @param rowId empty unless the text has one
 * @param column the one that a LOB or XML operation concerns; empty if the text does not say
 * @param data what a LOB write writes, {@code amount} characters or bytes from {@code offset} on, which counts from 1
 * @param amount also the length that a trim leaves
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
    /** The kinds of text. */
    public enum Operation {
        INSERT,
        UPDATE,
        DELETE,
        LOB_LOCATOR,
        LOB_WRITE,
        LOB_TRIM,
        /** Any other call of DBMS_LOB. */
        LOB_EDIT,
        XML_BEGIN,
        UNSUPPORTED,
        /** A change of a temporary table. */
        IGNORE
    }

    /** The row after, as far as the text shows it. */
    public Map<String, RedoLiteral> after() {
        Map<String, RedoLiteral> after = new LinkedHashMap<>(where);
        after.putAll(values);
        return after;
    }
}
