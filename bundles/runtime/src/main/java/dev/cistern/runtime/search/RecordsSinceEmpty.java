package dev.cistern.runtime.search;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.OffsetOutOfRangeException;
import dev.cistern.api.storage.Order;
import dev.cistern.api.storage.RecordFilter;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The row changes, reads and DDL of a table without a key, from the end of the log back to where consumers last had none
 * of its rows. The constructor finds where in the log they are, so that reading them passes over few other records, even
 * in a log that has no index yet.
 */
final class RecordsSinceEmpty {
    /** Records that are this close share a range, which keeps the number of ranges far below that of the records. */
    private static final long MAX_DISTANCE = 10_000;

    private static final Set<Op> OPS =
            EnumSet.of(Op.INSERT, Op.UPDATE, Op.DELETE, Op.READ, Op.DDL, Op.TRUNCATE, Op.SNAPSHOT_BEGIN);

    private record Range(long from, long to) {}

    private final ChangeLog log;
    private final RecordFilter filter;
    private final long searchedUpTo;

    /** Newest first. */
    private final List<Range> ranges = new ArrayList<>();

    RecordsSinceEmpty(ChangeLog log, TableId table) {
        this.log = log;
        filter = new RecordFilter(RecordSelector.termsOf(List.of(TableDefinition.nameOnly(table)), OPS), record -> {
            TableSchema schema = record.schema();
            return schema != null && OPS.contains(record.op()) && schema.table().equals(table);
        });
        searchedUpTo = log.status().nextOffset();
        if (!log.keyDefinitions(table::equals).isEmpty()) {
            read(new Range(0, searchedUpTo), record -> {
                addToRanges(record.offset());
                return true;
            });
        }
    }

    /** Passes the records to an action, newest first, until it returns false. They include those stored since the search. */
    void forEachWhile(Predicate<LogRecord> action) {
        boolean goesOn = read(new Range(searchedUpTo, Long.MAX_VALUE), action);
        for (int i = 0; goesOn && i < ranges.size(); i++) {
            goesOn = read(ranges.get(i), action);
        }
    }

    private void addToRanges(long offset) {
        int last = ranges.size() - 1;
        if (last >= 0 && ranges.get(last).from - offset <= MAX_DISTANCE) {
            ranges.set(last, new Range(offset, ranges.get(last).to));
        } else {
            ranges.add(new Range(offset, offset + 1));
        }
    }

    /** Returns whether older records are wanted too. */
    private boolean read(Range range, Predicate<LogRecord> action) {
        try {
            long from = Math.max(range.from, log.status().firstOffset());
            LogCursor cursor = log.search(filter, from, range.to, Order.NEWEST_FIRST);
            return RecordSearch.stream(cursor).allMatch(record -> !endsSearch(record) && action.test(record));
        } catch (OffsetOutOfRangeException e) {
            // Retention has removed the remaining records during the read.
            return false;
        }
    }

    /** Whether a record empties, replaces or renames the table, or is from a time when the table had a key. */
    private static boolean endsSearch(LogRecord record) {
        if (record.op() != Op.DDL) {
            return record.op() == Op.TRUNCATE
                    || record.op() == Op.SNAPSHOT_BEGIN
                    || !requireNonNull(record.schema()).definition().key().isEmpty();
        }
        Fields ddl = record.fields();
        return ddl.number(Field.CREATED).isPresent()
                || ddl.number(Field.DROPPED).isPresent()
                || ddl.text(Field.RENAMED_FROM).isPresent();
    }
}
