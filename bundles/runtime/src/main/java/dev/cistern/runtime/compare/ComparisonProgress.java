package dev.cistern.runtime.compare;

import dev.cistern.api.admin.ComparisonStatus;
import dev.cistern.api.admin.ComparisonStatus.Example;
import dev.cistern.api.admin.ComparisonStatus.State;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.sink.CopyComparer.Matching;
import dev.cistern.api.sink.Differences;
import dev.cistern.runtime.snapshot.ScanPosition;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far one comparison has come, and what it has found. Tables are compared in the order of their names, so the
 * encoded form is enough to continue after a restart. Thread-safe.
 */
final class ComparisonProgress {
    private static final int FORMAT_VERSION = 2;

    /** Beyond this many examples, only the first of each further table is added, up to twice as many. */
    private static final int MAX_EXAMPLES = 100;

    final String include;
    final boolean repair;

    private final Instant startedAt;
    private final Set<Example> examples = new LinkedHashSet<>();
    private State state = State.RUNNING;
    private Instant endedAt = Instant.EPOCH;
    private String error = "";
    private String lastTableDone = "";
    private int tables;
    private int tablesDone;
    private long estimatedRows;
    private long rowsDone;
    private long repaired;

    /** The differences of the tables that are done, and those that have been repaired. */
    private DifferenceCounts settled = DifferenceCounts.NONE;

    /** The table that is being compared. The next three fields are reset when it starts again. */
    private String table = "";

    private @Nullable ScanPosition position;
    private long tableRows;
    private DifferenceCounts unsettled = DifferenceCounts.NONE;

    private Matching matching = Matching.BY_RANGE;

    ComparisonProgress(String include, boolean repair, Instant startedAt) {
        this.include = include;
        this.repair = repair;
        this.startedAt = startedAt;
    }

    synchronized boolean isRunning() {
        return state == State.RUNNING;
    }

    synchronized Instant endedAt() {
        return endedAt;
    }

    synchronized boolean isDone(String name) {
        return name.compareTo(lastTableDone) <= 0;
    }

    /** Sets how much is left, including the current table. */
    synchronized void expect(int moreTables, long moreRows) {
        tables = tablesDone + moreTables;
        estimatedRows = rowsDone + moreRows;
    }

    /** Empty unless this table's comparison has begun. */
    synchronized Optional<ScanPosition> positionIn(String name) {
        return Optional.ofNullable(table.equals(name) ? position : null);
    }

    synchronized Matching matching() {
        return matching;
    }

    /** Starts the current table again, and matches its rows by key from now on. */
    synchronized void restartTableByKey() {
        restartTable(table);
        matching = Matching.BY_KEY;
    }

    /** Forgets the rows of the current table, and its differences unless they were repaired. */
    synchronized void restartTable(String name) {
        if (!repair) {
            examples.removeIf(example -> position != null && example.table().equals(table));
        }
        matching = name.equals(table) ? matching : Matching.BY_RANGE;
        table = name;
        position = null;
        tableRows = 0;
        unsettled = DifferenceCounts.NONE;
    }

    synchronized void advance(ScanPosition next, int rows, Differences found, boolean wereRepaired) {
        position = next;
        tableRows += rows;
        if (wereRepaired) {
            settleRepaired(DifferenceCounts.of(found));
        } else {
            unsettled = unsettled.plus(DifferenceCounts.of(found));
        }
        for (Differences.Difference row : found.listed()) {
            if (examples.size() >= MAX_EXAMPLES
                    && (examples.size() >= 2 * MAX_EXAMPLES
                            || examples.stream().anyMatch(other -> other.table().equals(table)))) {
                break;
            }
            examples.add(new Example(table, row.kind(), row.key(), row.columns()));
        }
    }

    synchronized boolean tableHasUnrepairedRows() {
        return unsettled.total() > 0;
    }

    synchronized void markTableRepaired() {
        settleRepaired(unsettled);
        unsettled = DifferenceCounts.NONE;
    }

    synchronized void endTable(String name) {
        lastTableDone = isDone(name) ? lastTableDone : name;
        tablesDone++;
        rowsDone += tableRows;
        settled = settled.plus(unsettled);
        position = null;
        restartTable("");
    }

    /** Keeps the first failure. */
    synchronized void fail(String message) {
        error = error.isEmpty() ? message : error;
    }

    synchronized void end(boolean cancelled, Instant now) {
        state = cancelled ? State.CANCELLED : error.isEmpty() ? State.DONE : State.FAILED;
        endedAt = now;
    }

    synchronized ComparisonStatus status(@Nullable String waiting) {
        DifferenceCounts found = settled.plus(unsettled);
        return new ComparisonStatus(
                state,
                repair,
                isRunning() && !table.isEmpty() ? table : null,
                tables,
                tablesDone,
                rowsDone + tableRows,
                estimatedRows,
                found.missing(),
                found.extra(),
                found.different(),
                repaired,
                List.copyOf(examples),
                isRunning() ? waiting : null,
                error.isEmpty() ? null : error,
                startedAt.toString(),
                isRunning() ? null : endedAt.toString());
    }

    synchronized byte[] encode() {
        ByteWriter out = new ByteWriter().put(FORMAT_VERSION).putString(include).put(repair ? 1 : 0);
        out.putVarLong(startedAt.toEpochMilli()).putString(state.name()).putVarLong(endedAt.toEpochMilli());
        out.putString(error).putString(lastTableDone).putString(table).putString(matching.name());
        out.putVarLong(tables).putVarLong(tablesDone).putVarLong(estimatedRows);
        out.putVarLong(rowsDone).putVarLong(tableRows).putVarLong(repaired);
        settled.encode(out);
        unsettled.encode(out);
        out.putVarLong(examples.size());
        for (Example example : examples) {
            out.putString(example.table())
                    .putString(example.kind().name())
                    .putVarLong(example.key().size());
            example.key().forEach((column, value) -> out.putString(column).putString(value));
            out.putVarLong(example.columns().size());
            example.columns().forEach(out::putString);
        }
        if (position != null) {
            position.encode(out);
        }
        return out.toByteArray();
    }

    static ComparisonProgress decode(byte[] stored) {
        ByteReader in = new ByteReader(stored);
        if (in.u8() != FORMAT_VERSION) {
            throw new IllegalArgumentException("its format version is unknown");
        }
        ComparisonProgress progress =
                new ComparisonProgress(in.string(), in.u8() != 0, Instant.ofEpochMilli(in.varLong()));
        progress.state = State.valueOf(in.string());
        progress.endedAt = Instant.ofEpochMilli(in.varLong());
        progress.error = in.string();
        progress.lastTableDone = in.string();
        progress.table = in.string();
        progress.matching = Matching.valueOf(in.string());
        progress.tables = in.varInt();
        progress.tablesDone = in.varInt();
        progress.estimatedRows = in.varLong();
        progress.rowsDone = in.varLong();
        progress.tableRows = in.varLong();
        progress.repaired = in.varLong();
        progress.settled = DifferenceCounts.decode(in);
        progress.unsettled = DifferenceCounts.decode(in);
        for (int left = in.varInt(); left > 0; left--) {
            progress.examples.add(decodeExample(in));
        }
        progress.position = in.hasRemaining() ? ScanPosition.decode(in) : null;
        return progress;
    }

    private static Example decodeExample(ByteReader in) {
        String name = in.string();
        Differences.Kind kind = Differences.Kind.valueOf(in.string());
        Map<String, String> key = new LinkedHashMap<>();
        for (int left = in.varInt(); left > 0; left--) {
            key.put(in.string(), in.string());
        }
        return new Example(
                name, kind, key, Stream.generate(in::string).limit(in.varInt()).toList());
    }

    private void settleRepaired(DifferenceCounts counts) {
        settled = settled.plus(counts);
        repaired += counts.total();
    }
}
