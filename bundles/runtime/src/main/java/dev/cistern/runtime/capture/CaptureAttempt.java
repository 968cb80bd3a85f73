package dev.cistern.runtime.capture;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Position;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.filter.CaptureFilter;
import dev.cistern.runtime.lifecycle.Supervisor;
import dev.cistern.runtime.snapshot.SnapshotTableSelector;
import dev.cistern.runtime.snapshot.Snapshots;
import dev.cistern.runtime.state.BufferedReaderState;
import dev.cistern.runtime.state.SourceKindState;
import org.jspecify.annotations.Nullable;

/** Joins a new reader, an empty transaction manager and a new writer for one connection to the source. */
public final class CaptureAttempt implements Supervisor.Attempt, LogWriter.Listener {
    private final CaptureDependencies wiring;
    private final CaptureHealth health;
    private final @Nullable RepositionRequest order;
    private volatile @Nullable SourceReader reader;
    private volatile boolean aborted;
    private volatile @Nullable CisternException storageFailure;

    public CaptureAttempt(CaptureDependencies wiring, CaptureHealth health, @Nullable RepositionRequest order) {
        this.order = order;
        this.wiring = wiring;
        this.health = health;
    }

    @Override
    public void run(Runnable running) {
        if (order != null && order.isPending()) {
            try {
                capture(running, order);
                order.refuse(CisternException.retry("The store was stopped before it had moved", "Try again"));
                return;
            } catch (RuntimeException | Error e) {
                // A refused order leaves the store to go on as it was.
                if (!order.refuse(CisternException.of(e)) || aborted) {
                    throw e;
                }
            }
        }
        capture(running, null);
    }

    private void capture(Runnable running, @Nullable RepositionRequest move) {
        health.reset();
        try (LogWriter writer = wiring.log().openWriter(this);
                TransactionManager transactions = wiring.transactions()
                        .open(wiring.store().files().logFolder().resolve("spill"))) {
            SourceKindState.note(writer, wiring.reader().name());
            health.watch(transactions);
            read(new SharedWriter(writer), transactions, running, move);
        } catch (RuntimeException e) {
            // A reader that was aborted because of the disk sees only what follows from that, such as its closed
            // socket.
            throw requireNonNullElse(
                    storageFailure,
                    e instanceof CisternException known
                            ? Secrets.explainLogin(known, wiring.source().password())
                            : e);
        } finally {
            health.watch(null);
        }
        CisternException failure = storageFailure;
        if (failure != null) {
            throw failure;
        }
    }

    private void read(
            SharedWriter writer, TransactionManager transactions, Runnable running, @Nullable RepositionRequest move) {
        CaptureFilter filter = CaptureFilter.open(
                wiring.filter(), wiring.rules(), prefix -> new BufferedReaderState(writer, prefix), health::warn);
        try (Snapshots snapshots = new Snapshots(
                wiring.store().files().name(),
                writer,
                new SnapshotTableSelector(wiring.filter(), wiring.rules(), filter),
                wiring.store()::snapshotPolicy,
                () -> requireNonNull(reader).openTables())) {
            snapshots.prepare(
                    writer.openedPosition().isEmpty(), wiring.log().status().firstOffset());
            Runnable started = () -> {
                health.offer(snapshots);
                running.run();
            };
            Capture capture = new LogCapture(wiring, writer, filter, snapshots, transactions, health, started, move);
            SourceReader created = wiring.reader().create(wiring.source(), capture);
            reader = created;
            if (!aborted) {
                created.run();
            }
        } finally {
            health.offer(null);
        }
    }

    @Override
    public void abort() {
        aborted = true;
        SourceReader current = reader;
        if (current != null) {
            current.abort();
        }
    }

    @Override
    public void durable(Position position) {
        SourceReader current = reader;
        if (current != null) {
            current.durable(position);
        }
    }

    @Override
    public void failed(CisternException failure) {
        storageFailure = failure;
        abort();
    }
}
