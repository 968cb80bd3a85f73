package dev.cistern.sink.jdbc.rows;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.util.List;

/** One row's change. Its images have one of the {@link TargetValues} per column of its copy. */
public final class RowChange {
    private static final int MAX_DISPLAY_CHARS = 60;

    final TableBinding binding;
    final long offset;
    final Op op;
    /** Roughly the bytes that it takes, in memory or in a statement. */
    final int sizeBytes;
    /** Empty for an insert. Of a table with a key, only the key is known. */
    final List<Object> before;
    /** Empty for a delete. */
    final List<Object> after;

    RowChange(TableBinding binding, LogRecord record, List<Object> before, List<Object> after) {
        this(binding, record.offset(), record.op(), record.sizeBytes(), before, after);
    }

    private RowChange(TableBinding binding, long offset, Op op, int bytes, List<Object> before, List<Object> after) {
        this.binding = binding;
        this.offset = offset;
        this.op = op;
        this.sizeBytes = bytes + 32 * (before.size() + after.size());
        this.before = before;
        this.after = after;
    }

    /** Writes only the row's key, for a copy from {@link TableBinding#keysIn}. */
    public RowChange keyOnly(TableBinding keys) {
        return new RowChange(keys, offset, Op.READ, 32, List.of(), key());
    }

    /** The key that the row has afterwards, or had if it is deleted. */
    List<Object> key() {
        return binding.keyOf(op.hasAfter() ? after : before);
    }

    boolean changesKey() {
        return op == Op.UPDATE && !binding.keyOf(before).equals(key());
    }

    /** For a message. */
    String describeRow() {
        return binding.describe(key().stream().map(RowChange::abbreviate).toList());
    }

    static String abbreviate(Object value) {
        String text = TargetValues.textOf(value);
        return text.length() > MAX_DISPLAY_CHARS ? text.substring(0, MAX_DISPLAY_CHARS) + "…" : text;
    }
}
