package dev.cistern.runtime.capture;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.model.Position;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.common.threads.PeriodicTask;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.filter.CaptureFilter;
import dev.cistern.runtime.lifecycle.Supervisor;
import dev.cistern.runtime.state.SourceKindState;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a source, with a new reader, an empty transaction manager and a new log writer. It runs on the
 * supervisor's thread. Any thread may abort it, and the log's commit thread calls the listener methods.
 */
public final class CaptureAttempt implements Supervisor.Attempt, LogWriter.Listener {
    private final CaptureDependencies dependencies;
    private final CaptureHealth health;
    private final @Nullable RepositionRequest reposition;
    private volatile @Nullable SourceReader reader;
    private volatile boolean aborted;
    private volatile @Nullable CisternException externalFailure;

    public CaptureAttempt(
            CaptureDependencies dependencies, CaptureHealth health, @Nullable RepositionRequest reposition) {
        this.reposition = reposition;
        this.dependencies = dependencies;
        this.health = health;
    }

    @Override
    public void run(Runnable onRunning) {
        if (reposition != null && reposition.isPending()) {
            try {
                capture(onRunning, reposition);
                reposition.refuse(CisternException.retry("The store stopped before it was repositioned", "Try again"));
                return;
            } catch (RuntimeException | Error e) {
                // After a refused request, the store continues from its stored position.
                if (!reposition.refuse(CisternException.of(e)) || aborted) {
                    throw e;
                }
            }
        }
        if (hasLostPositionSinceBackup()) {
            try {
                capture(onRunning, new RepositionRequest(""));
                return;
            } catch (CisternException e) {
                // After a conflict, the position is valid after all, or the original of this store is still running.
                if (e.kind() != CisternException.Kind.CONFLICT || aborted) {
                    throw e;
                }
            }
        }
        capture(onRunning, null);
    }

    /** Whether the log has just been restored from a backup, and the source cannot go back to its position. */
    private boolean hasLostPositionSinceBackup() {
        ChangeLog log = dependencies.log();
        ReaderProvider provider = dependencies.reader();
        return !log.stateWithPrefix(ChangeLog.RESTORED_KEY).isEmpty()
                && log.position()
                        .flatMap(position -> provider.checkPosition(
                                Primary.find(provider, dependencies.source()).source(), log.id(), position))
                        .filter(found -> found.outcome() == Prerequisite.Outcome.FAILED)
                        .isPresent();
    }

    private void capture(Runnable onRunning, @Nullable RepositionRequest request) {
        health.reset();
        Path spillFile = dependencies.files().logFolder().resolve("spill");
        try (LogWriter writer = dependencies.log().openWriter(this);
                TransactionManager transactions =
                        dependencies.transactionEngine().open(spillFile)) {
            health.setTransactions(transactions);
            read(writer, transactions, onRunning, request);
        } catch (RuntimeException e) {
            // A reader that was aborted after a failure elsewhere reports only a consequence, such as its closed
            // socket.
            throw requireNonNullElse(
                    externalFailure,
                    e instanceof CisternException known
                            ? Secrets.explainLogin(known, dependencies.source().password())
                            : e);
        } finally {
            health.setTransactions(null);
        }
        CisternException failure = externalFailure;
        if (failure != null) {
            throw failure;
        }
    }

    @SuppressWarnings("try") // The monitor only needs to be closed.
    private void read(
            LogWriter logWriter,
            TransactionManager transactions,
            Runnable onRunning,
            @Nullable RepositionRequest request) {
        Primary primary = Primary.find(dependencies.reader(), dependencies.source());
        SharedWriter writer = new SharedWriter(logWriter);
        SourceKindState.recordReader(writer, dependencies.reader().name());
        FilterEngine engine = dependencies.filterEngine();
        CaptureFilter filter = CaptureFilter.open(
                engine, dependencies.rules(), dependencies.source().settings(), writer::readerState, health::warn);
        try (CommitPipeline pipeline = new CommitPipeline(
                        dependencies,
                        writer,
                        filter,
                        () -> filter.masked().applyTo(requireNonNull(reader).openTables()),
                        health,
                        this::onFailure);
                PeriodicTask monitor = monitorOf(primary)) {
            Runnable started = () -> {
                health.setPipeline(pipeline);
                onRunning.run();
            };
            Capture capture = new LogCapture(
                    dependencies, writer, filter, pipeline, transactions, health, started, request, new ArrayList<>());
            SourceReader created = dependencies.reader().create(primary.source(), capture);
            reader = created;
            if (!aborted) {
                created.run();
            }
        } finally {
            health.setPipeline(null);
        }
    }

    /** Null if the URL has one host. */
    private @Nullable PeriodicTask monitorOf(Primary primary) {
        return primary.source().eachServer().size() == 1
                ? null
                : new PeriodicTask(
                        "cistern-primary-" + dependencies.files().name(),
                        PrimaryMonitor.INTERVAL,
                        new PrimaryMonitor(dependencies.reader(), primary, this::onFailure));
    }

    @Override
    public void abort() {
        aborted = true;
        Optional.ofNullable(reader).ifPresent(SourceReader::abort);
    }

    @Override
    public void onDurable(Position position) {
        Optional.ofNullable(reader).ifPresent(current -> current.durable(position));
    }

    @Override
    public void onFailure(CisternException failure) {
        externalFailure = failure;
        abort();
    }
}
