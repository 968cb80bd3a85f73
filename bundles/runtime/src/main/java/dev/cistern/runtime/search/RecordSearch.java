package dev.cistern.runtime.search;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.RecordQuery;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.RecordFilter;
import dev.cistern.api.storage.SearchTerms;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles a user's query into a filter for the log. */
public final class RecordSearch {
    private static final Set<Op> FRAMES = EnumSet.of(Op.BEGIN, Op.COMMIT);

    private RecordSearch() {}

    /**
     * Selects by table, key, op, transaction and commit time. A {@code begin} or {@code commit} belongs to no table, so a
     * search by table leaves it out.
     *
     * @param tables the compiled form of the query's tables
     */
    public static RecordFilter filterOf(ChangeLog log, RecordQuery query, TableFilter tables) {
        Set<Op> ops = opsOf(query.ops());
        if (!query.tables().includesEverything()) {
            ops.removeAll(FRAMES);
        }
        String key = query.key();
        RecordFilter rows = key != null
                ? RowHistory.filterOf(log, tables, key)
                : Collections.disjoint(ops, FRAMES)
                        ? RecordSelector.filterOf(log, tables::includes, ops)
                        : new RecordFilter(null, record -> true);
        Predicate<TransactionInfo> isRecent = sinceOf(query);
        Predicate<LogRecord> test = record -> ops.contains(record.op())
                && isRecent.test(record.transaction())
                && rows.test().test(record);
        String tx = query.tx();
        if (tx == null) {
            return new RecordFilter(rows.terms(), test);
        }
        String id = tx.strip();
        return new RecordFilter(
                Set.of(SearchTerms.ofTransaction(id)),
                record -> record.transaction().id().equals(id) && test.test(record));
    }

    /** Returns a cursor's records, each of which is valid only until the stream fetches the next. */
    public static Stream<LogRecord> stream(LogCursor cursor) {
        return Stream.iterate(cursor.next(), Objects::nonNull, previous -> cursor.next());
    }

    private static Set<Op> opsOf(@Nullable String labels) {
        if (labels == null) {
            return EnumSet.allOf(Op.class);
        }
        Set<Op> ops = EnumSet.noneOf(Op.class);
        for (String label : labels.split(",", -1)) {
            ops.add(Stream.of(Op.values())
                    .filter(op -> op.label().equalsIgnoreCase(label.strip()))
                    .findAny()
                    .orElseThrow(() -> CisternException.invalid(
                            "There is no op '" + label + "'",
                            "Give any of these, separated by commas: "
                                    + Stream.of(Op.values()).map(Op::label).collect(Collectors.joining(", ")))));
        }
        return ops;
    }

    /** Commit times do not always increase, so a range of offsets can hold a transaction from before {@code since}. */
    private static Predicate<TransactionInfo> sinceOf(RecordQuery query) {
        String since = query.since();
        long first = since == null ? Long.MIN_VALUE : Offsets.microsOf(Offsets.parseTime("since", since));
        return transaction -> transaction.timeMicros() >= first;
    }
}
