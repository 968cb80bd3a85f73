package dev.cistern.api.storage;

import dev.cistern.api.bytes.Hashes;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.Temporal;

/**
 * The hashes under which a log's index lists the records of one table. Different records can share a term, so a search
 * must still test each record that the index leads it to. Index files store these values. Not thread-safe.
 */
public final class SearchTerms {
    /** The term of the {@code ddl} records that rename any table. */
    public static final long RENAMES = Hashes.of(0, "renames");

    /** The term of the {@code gap} and {@code statement} records that name no table. */
    public static final long WITHOUT_TABLE = Hashes.of(0, "without table");

    /** Eight consecutive integer keys share a term, which keeps the index of a bulk load small. */
    private static final int SHARED_KEY_BITS = 3;

    private final TableDefinition table;
    private final long seed;
    private final Temporal temporal = new Temporal();

    public SearchTerms(TableDefinition table) {
        this.table = table;
        seed = Hashes.of(1, table.id().toString());
    }

    /** The term of all records of a transaction. */
    public static long ofTransaction(String id) {
        return Hashes.of(2, id);
    }

    /** The term of the updates that change a key, given the term of the old or the new key. */
    public static long ofKeyChange(long keyTerm) {
        return Hashes.of(3, keyTerm);
    }

    /** Returns whether a record changes a row's key. */
    public static boolean changesKey(LogRecord record, TableDefinition table) {
        if (record.op() == Op.UPDATE) {
            for (int column : table.key()) {
                if (!record.before().sameValue(column, record.after())) {
                    return true;
                }
            }
        }
        return false;
    }

    public long ofOp(Op op) {
        return Hashes.of(~seed, op.code());
    }

    /** The term of the records that have an image with this row's key. Padding and fractional digits do not count. */
    public long ofKey(Row row) {
        long hash = seed;
        for (int column : table.key()) {
            hash = row.isNull(column) || row.isAbsent(column) ? hash : withValue(hash, row, column);
        }
        return hash;
    }

    private long withValue(long hash, Row row, int column) {
        return switch (table.columns().get(column).type()) {
            case INTEGER, UNSIGNED -> Hashes.of(hash, row.integer(column) >> SHARED_KEY_BITS);
            case DATE, TIME, DATETIME, INSTANT -> {
                row.temporal(column, temporal);
                long day = temporal.year() * 10_000L + temporal.month() * 100L + temporal.day();
                long second = temporal.hour() * 3600L + temporal.minute() * 60L + temporal.second();
                yield Hashes.of(Hashes.of(hash, day), second);
            }
            case DECIMAL -> withoutTrailing("0.", hash, row, column);
            default -> withoutTrailing(" ", hash, row, column);
        };
    }

    private static long withoutTrailing(String characters, long hash, Row row, int column) {
        int length = row.length(column);
        while (length > 0 && characters.indexOf(row.array()[row.offset(column) + length - 1]) >= 0) {
            length--;
        }
        return Hashes.of(hash, row.array(), row.offset(column), length);
    }
}
