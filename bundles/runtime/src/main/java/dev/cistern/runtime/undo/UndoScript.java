package dev.cistern.runtime.undo;

import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.undo.UndoDialect;
import dev.cistern.runtime.search.HistoryMemory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/** The SQL that undoes chosen changes, as one transaction. Every refusal comes before the first line. Not thread-safe. */
public final class UndoScript implements RecordStream {
    private static final int BATCH_BYTES = 64 << 10;

    /** A chosen change that the script leaves as it is. */
    private record Skipped(Change change, String cause) {}

    /** The rows of a cascade are worked out in advance, since that can ask the source for sort keys. */
    private record PlannedStep(Step step, List<CascadedRow> rows) {}

    private final HistoryMemory memory = new HistoryMemory();
    private final String logId;
    private final long logEnd;
    private final List<PlannedStep> steps = new ArrayList<>();
    private final List<Skipped> skipped = new ArrayList<>();
    private Iterator<Consumer<ByteWriter>> parts = Collections.emptyIterator();

    private UndoScript(ChangeLog log) {
        logId = log.id();
        logEnd = log.status().nextOffset();
    }

    /** Plans the whole script. The dialect may be closed afterwards. */
    public static RecordStream plan(ChangeLog log, UndoRequest request, UndoDialect dialect) {
        UndoScript script = new UndoScript(log);
        boolean planned = false;
        try {
            script.fill(log, request, dialect);
            planned = true;
            return script;
        } finally {
            if (!planned) {
                script.close();
            }
        }
    }

    @Override
    public String logId() {
        return logId;
    }

    @Override
    public long nextOffset() {
        return logEnd;
    }

    @Override
    public boolean read(ByteWriter lines, Duration timeout) {
        for (int fullSize = lines.size() + BATCH_BYTES; lines.size() < fullSize && parts.hasNext(); ) {
            parts.next().accept(lines);
        }
        return parts.hasNext();
    }

    @Override
    public void close() {
        memory.close();
    }

    private void fill(ChangeLog log, UndoRequest request, UndoDialect dialect) {
        UndoTables tables = new UndoTables(dialect);
        List<List<Change>> transactions = new ChosenChanges(log, request, dialect, tables, memory).load();
        List<Change> chosen = transactions.stream().flatMap(List::stream).toList();
        Conflicts conflicts = new Conflicts(chosen, memory);
        new LaterChanges(log, request, dialect.cascadeRecords(), tables, chosen).readInto(conflicts);
        Collections.reverse(transactions);
        for (List<Change> changes : transactions) {
            ForeignKeyOrder.of(Step.allOf(changes), dialect.cascadeRecords())
                    .forEach(step -> resolve(step, conflicts, changes.get(0).offset));
        }
        String summary = "Undoes " + count(chosen.size() - skipped.size(), "change") + " of "
                + count(transactions.size(), "transaction") + ", between offsets " + chosen.get(0).offset + " and "
                + chosen.get(chosen.size() - 1).offset + ".";
        parts = partsOf(summary, dialect, new StepWriter(dialect, conflicts));
    }

    /** A cascaded change remains with its cause. On its own it remains without harm to the others. */
    private void resolve(Step step, Conflicts conflicts, long transactionStart) {
        Optional<String> conflict = conflicts.resolve(step.change(), transactionStart);
        conflict.ifPresent(cause -> skipped.add(new Skipped(step.change(), cause)));
        Deque<Change> effects = new ArrayDeque<>();
        for (int i = step.effects().size() - 1; i >= 0; i--) {
            Change effect = step.effects().get(i);
            conflict.ifPresent(cause -> conflicts.addRemaining(effect));
            conflict.map(cause -> "it cascaded from " + step.change().describeRow())
                    .or(() -> conflicts.resolve(effect, transactionStart))
                    .ifPresentOrElse(cause -> skipped.add(new Skipped(effect, cause)), () -> effects.addFirst(effect));
        }
        if (conflict.isEmpty()) {
            Step left = new Step(step.change(), List.copyOf(effects));
            steps.add(new PlannedStep(left, effects.isEmpty() ? List.of() : CascadedRow.allOf(left)));
        }
    }

    private Iterator<Consumer<ByteWriter>> partsOf(String summary, UndoDialect dialect, StepWriter writer) {
        List<Consumer<ByteWriter>> all = new ArrayList<>();
        all.add(out -> comment(summary, out));
        all.add(out -> comment(
                "If one of its rows has changed since the script was made, it fails and changes nothing.", out));
        skipped.forEach(left -> all.add(out -> comment(
                "CONFLICT: the " + left.change.op.label() + " of " + left.change.describeRow() + " at offset "
                        + left.change.offset + " is not undone, because " + left.cause + ".",
                out)));
        all.add(out -> line(dialect.begin(), out));
        TransactionInfo previous = null;
        for (PlannedStep planned : steps) {
            TransactionInfo transaction = planned.step.change().transaction;
            if (previous == null || !previous.id().equals(transaction.id())) {
                all.add(out -> comment(
                        "Transaction " + transaction.id() + ", committed at "
                                + Instant.ofEpochMilli(transaction.timeMicros() / 1000),
                        out));
            }
            previous = transaction;
            all.add(out -> writer.write(planned.step, planned.rows, sql -> line(sql, out)));
        }
        if (!skipped.isEmpty()) {
            all.add(out -> line(
                    dialect.warn("Not undone because of a conflict: " + count(skipped.size(), "change")
                            + ". The script's first lines list them."),
                    out));
        }
        all.add(out -> line(dialect.commit(), out));
        return all.iterator();
    }

    /** A name or a key with a line break in it would end the comment, and become SQL. */
    private static void comment(String text, ByteWriter out) {
        line("-- " + text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " "), out);
    }

    private static void line(String text, ByteWriter out) {
        out.putUtf8(text).put('\n');
    }

    private static String count(int number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }
}
