package dev.cistern.sink.jdbc.rows;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.util.List;

/** One row's change. Its images have one of the {@link TargetValues} per column of its copy. */
public final class RowChange {
    private static final int LONGEST_SHOWN = 60;

    final TableBinding copy;
    final long offset;
    final Op op;
    /** Roughly the bytes that it takes, in memory or in a statement. */
    final int weight;
    /** Empty for an insert. Of a table with a key, only the key is known. */
    final List<Object> before;
    /** Empty for a delete. */
    final List<Object> after;

    RowChange(TableBinding copy, LogRecord record, List<Object> before, List<Object> after) {
        this(copy, record.offset(), record.op(), record.sizeBytes(), before, after);
    }

    private RowChange(TableBinding copy, long offset, Op op, int bytes, List<Object> before, List<Object> after) {
        this.copy = copy;
        this.offset = offset;
        this.op = op;
        this.weight = bytes + 32 * (before.size() + after.size());
        this.before = before;
        this.after = after;
    }

    /** Writes only the row's key, for a copy from {@link TableBinding#keysIn}. */
    public RowChange keyInto(TableBinding keys) {
        return new RowChange(keys, offset, Op.READ, 32, List.of(), key());
    }

    /** The key that the row has afterwards, or had if it is deleted. */
    List<Object> key() {
        return copy.keyOf(op.hasAfter() ? after : before);
    }

    boolean changesKey() {
        return op == Op.UPDATE && !copy.keyOf(before).equals(key());
    }

    /** For a message. */
    String row() {
        return copy.describe(key().stream().map(RowChange::shown).toList());
    }

    static String shown(Object value) {
        String text = TargetValues.textOf(value);
        return text.length() > LONGEST_SHOWN ? text.substring(0, LONGEST_SHOWN) + "…" : text;
    }
}
