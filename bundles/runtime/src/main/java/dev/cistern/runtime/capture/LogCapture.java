package dev.cistern.runtime.capture;

import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.ColumnLineage;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.common.records.Gap;
import dev.cistern.runtime.filter.CaptureFilter;
import dev.cistern.runtime.snapshot.Snapshots;
import dev.cistern.runtime.state.BufferedReaderState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a reader is given: the filter, the transaction manager and the way into the log. The reader's thread uses it. */
final class LogCapture implements Capture {
    private final CaptureDependencies wiring;
    private final SharedWriter writer;
    private final CaptureFilter filter;
    private final Snapshots snapshots;
    private final TransactionManager transactions;
    private final CaptureHealth health;
    private final Runnable running;
    private final @Nullable RepositionRequest order;
    private final ReaderState state;

    LogCapture(
            CaptureDependencies wiring,
            SharedWriter writer,
            CaptureFilter filter,
            Snapshots snapshots,
            TransactionManager transactions,
            CaptureHealth health,
            Runnable running,
            @Nullable RepositionRequest order) {
        this.wiring = wiring;
        this.writer = writer;
        this.filter = filter;
        this.snapshots = snapshots;
        this.transactions = transactions;
        this.health = health;
        this.running = running;
        this.order = order;
        state = new BufferedReaderState(writer, "reader:");
    }

    @Override
    public String logId() {
        return wiring.log().id();
    }

    @Override
    public Optional<Position> storedPosition() {
        return writer.openedPosition();
    }

    @Override
    public Optional<String> repositionTarget() {
        return Optional.ofNullable(order).map(RepositionRequest::target);
    }

    @Override
    public ReaderState state() {
        return state;
    }

    @Override
    public boolean includes(TableId table) {
        boolean included = matches(table);
        if (!included) {
            filter.skipped().skip(table);
        }
        return included;
    }

    @Override
    public boolean matches(TableId table) {
        return filter.tables().contains(table);
    }

    @Override
    public void checkFilter(Collection<TableId> tables, Supplier<Map<TableId, List<String>>> columns) {
        filter.patterns().checkSource(tables, columns);
    }

    @Override
    public ColumnLineage lineage() {
        return filter.hidden();
    }

    @Override
    public void identify(String server) {
        writer.noteServer(server);
    }

    @Override
    public void registerForRelease() {
        wiring.store().claim(logId(), wiring.source());
    }

    @Override
    public TableSchema schemaOf(TableDefinition table) {
        return writer.define(filter.projectLogged(table));
    }

    @Override
    public TransactionManager transactions() {
        return transactions;
    }

    @Override
    public void started(Position position) {
        List<Gap> gaps = new ArrayList<>();
        if (order != null) {
            gaps.add(new Gap(
                    null,
                    "Capture was moved from "
                            + writer.openedPosition().orElseThrow().text() + " to " + position.text()));
        }
        for (TableDefinition table : filter.skipped().takeIncluded(filter.tables())) {
            gaps.add(new Gap(writer.define(table), "The table was changed while the filter left it out"));
        }
        append(Gap.transaction(gaps, position.text(), System.currentTimeMillis()), position);
        writer.runInTurn(writer::sync);
        snapshots.start();
        running.run();
        if (order != null) {
            order.succeed();
        }
    }

    @Override
    public void commit(Commit commit, Position resume) {
        health.read(commit.transaction().timeMicros() / 1000);
        append(commit, resume);
    }

    @Override
    public void advance(Position resume) {
        writer.advance(resume);
    }

    @Override
    public void caughtUp() {
        health.caughtUp();
    }

    @Override
    public void warn(String topic, @Nullable String text) {
        health.warn(topic, text);
    }

    @Override
    public void report(String name, long value) {
        health.report(name, value);
    }

    private void append(Commit commit, Position resume) {
        writer.append(
                () -> snapshots.watching(commit, resume),
                resume,
                transactions.oldestStart().isPresent());
    }
}
