package dev.cistern.runtime.store;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.admin.StoreStatus;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogStatus;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.api.transaction.OpenTransaction;
import dev.cistern.api.transaction.TransactionEngine;
import dev.cistern.runtime.capture.CaptureAttempt;
import dev.cistern.runtime.capture.CaptureDependencies;
import dev.cistern.runtime.capture.CaptureHealth;
import dev.cistern.runtime.capture.RepositionRequest;
import dev.cistern.runtime.config.ConfigFile;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.SnapshotPolicy;
import dev.cistern.runtime.config.SourceClaim;
import dev.cistern.runtime.config.StoreConfig;
import dev.cistern.runtime.config.StoreFiles;
import dev.cistern.runtime.config.StoreFiles.StoreMetadata;
import dev.cistern.runtime.filter.CapturedTables;
import dev.cistern.runtime.lifecycle.MissingBundleErrors;
import dev.cistern.runtime.lifecycle.PluginCatalogue;
import dev.cistern.runtime.lifecycle.RunStatus;
import dev.cistern.runtime.lifecycle.ServiceSet;
import dev.cistern.runtime.lifecycle.Supervisor;
import dev.cistern.runtime.snapshot.Snapshots;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One source and its log. Whatever changes, be it a file, an order or a service, {@link #reconcile} works out what
 * should be open and running and makes it so. {@link Stores} calls it under the lock of its name; looking takes no lock.
 */
public final class Store {
    private static final Logger LOG = LoggerFactory.getLogger(Store.class);
    private static final Duration START_PATIENCE = Duration.ofSeconds(20);
    private static final Duration START_POLL = Duration.ofMillis(20);

    private record Running(CaptureDependencies wiring, Supervisor supervisor, CaptureHealth health) {}

    private final StoreFiles files;
    private final StoreSettings inForce;
    private final PluginCatalogue catalogue;
    private final StoreLog log;
    private final SourceProbe probe = new SourceProbe();

    /** Warnings that come from outside the store's own files. */
    private final Supplier<List<String>> notices;

    /** An order for the next capture. */
    private @Nullable RepositionRequest order;

    private @Nullable LogRepair repair;

    private volatile ConfigFile file = ConfigFile.ABSENT;

    private volatile @Nullable Running capture;
    /** Why there is no capture. Finding a reader's feature must wait until no bundle is changing, so it is lazy. */
    private volatile Supplier<RunStatus> idle = () -> RunStatus.STARTING;

    private volatile @Nullable String warning;
    private volatile @Nullable CisternException logFault;

    /** Whether the last reconciliation met a fault that may pass. */
    private volatile boolean unsettled;

    private String loggedProblem = "";

    Store(StoreFiles files, Placeholders placeholders, PluginCatalogue catalogue, Supplier<List<String>> notices) {
        this.notices = notices;
        this.files = files;
        inForce = new StoreSettings(files, placeholders);
        this.catalogue = catalogue;
        log = new StoreLog(files);
    }

    /** The open log; fails with the reason if there is none. */
    public ChangeLog log() {
        ChangeLog open = log.current();
        if (open == null) {
            String why = requireNonNullElse(
                    logFault == null ? idle.get().error() : logFault.getMessage(), "It has none yet");
            throw CisternException.retry(
                    "The log of the store " + files.name() + " is not open. " + why, "Try again after that");
        }
        return open;
    }

    public Optional<ChangeLog> openLog() {
        return Optional.ofNullable(log.current());
    }

    public StoreStatus status() {
        Running running = capture;
        RunStatus condition = running == null ? idle.get() : running.supervisor.condition();
        ChangeLog open = log.current();
        LogStatus extent = open == null ? null : open.status();
        Optional<SnapshotStatus> snapshot =
                open == null || extent == null ? Optional.empty() : snapshotOf(open, running, extent.nextOffset());
        List<String> warnings = Stream.of(
                        Stream.ofNullable(warning),
                        notices.get().stream(),
                        snapshot.map(SnapshotStatus::error).stream(),
                        running == null ? Stream.<String>empty() : running.health.warnings().stream(),
                        extent == null ? Stream.<String>empty() : extent.warnings().stream())
                .flatMap(Function.identity())
                .toList();
        return new StoreStatus(
                files.name(),
                open == null ? null : open.id(),
                condition.state(),
                condition.error(),
                warnings,
                extent == null ? null : extent.firstOffset(),
                extent == null ? null : extent.nextOffset(),
                extent == null ? null : extent.position(),
                running != null && condition.state() == StoreState.RUNNING ? running.health.lagMillis() : null,
                extent == null ? null : extent.bytes(),
                extent == null ? null : extent.freeBytes(),
                running != null && reportsFigures(running) ? running.health.figures() : probe.figures(),
                snapshot.orElse(null),
                inForce.shown(),
                file.version());
    }

    /** Those of its capture; fails with the reason if there are none. */
    public Snapshots snapshots() {
        awaitStart();
        Running running = capture;
        if (running != null && !running.wiring.reader().hasSnapshots(running.wiring.source())) {
            throw SnapshotPolicy.refusal(running.wiring.source(), "Load existing rows with the source's own tools");
        }
        return Optional.ofNullable(running)
                .flatMap(present -> present.health.snapshots())
                .orElseThrow(() -> CisternException.conflict(
                        "The store " + files.name() + " is " + status().state() + ", and snapshots need it running",
                        "Try again once it is RUNNING"));
    }

    public Optional<Source> source() {
        return config().map(StoreConfig::source);
    }

    public List<OpenTransaction> openTransactions() {
        Running running = capture;
        return running == null ? List.of() : running.health.openTransactions();
    }

    public StoreFiles files() {
        return files;
    }

    ConfigFile file() {
        return file;
    }

    Optional<StoreConfig> config() {
        return inForce.config();
    }

    /** Whether the store's filter takes a table. */
    public boolean captures(TableId table, FilterEngine engine) {
        return config().filter(settings -> new CapturedTables(engine.compile(settings.rules())).contains(table))
                .isPresent();
    }

    /** The latest, since a new rate or chunk size applies without a new connection. */
    public SnapshotPolicy snapshotPolicy() {
        return inForce.snapshotPolicy();
    }

    /** Notes durably that the log is about to make something in a source. */
    public void claim(String logId, Source source) {
        if (source().equals(Optional.of(source))) {
            inForce.claim(logId, source).write();
        }
    }

    /** What the present settings would claim. */
    Optional<SourceClaim> presentClaim(String logId) {
        return source().map(source -> inForce.claim(logId, source));
    }

    /** Keeps the source's figures current while the reader does not. */
    void probeSource(Executor workers, ServiceSet services) {
        Running running = capture;
        Optional<Source> source = source();
        Optional<ReaderProvider> reader = source.flatMap(present -> services.reader(present.scheme()));
        if (reader.isEmpty() || (running != null && reportsFigures(running))) {
            probe.forget();
        } else if (!log.id().isEmpty()) {
            probe.refresh(workers, reader.get(), source.orElseThrow(), log.id());
        }
    }

    boolean shouldRetry() {
        CisternException fault = logFault;
        return unsettled || (fault != null && fault.kind() == CisternException.Kind.TRANSIENT);
    }

    /** Lets a capture that has failed, ended or is backing off begin again at the next reconciliation. */
    void forgetFault() {
        Running running = capture;
        if (running != null && running.supervisor.isIdle()) {
            stopCapture(() -> RunStatus.STARTING);
        }
    }

    /** Stops capture, so that the next reconciliation begins it with an order. */
    void reposition(RepositionRequest next, ServiceSet services) {
        if (log().status().position() == null) {
            throw CisternException.conflict(
                    "The store " + files.name() + " has no position yet", "Change its setting start");
        }
        config().flatMap(settings -> services.reader(settings.source().scheme()))
                .ifPresent(reader -> reader.validateReposition(next.target()));
        stopCapture(() -> RunStatus.STARTING);
        order = next;
    }

    /** An order must not lie in wait for a capture that could not begin. */
    void refuseWaitingOrder() {
        if (order != null) {
            order.refuse(CisternException.conflict(
                    "The store cannot run. " + requireNonNullElse(idle.get().error(), "It has no settings"),
                    "Try again after that"));
            order = null;
        }
    }

    /** Closes the log until {@link #endRepair}. */
    LogRepair beginRepair(LogStorage storage) {
        refuseDuringRepair();
        LogRepair begun = new LogRepair(storage, files);
        close(() -> new RunStatus(StoreState.STARTING, "Its log is being repaired."));
        repair = begun;
        return begun;
    }

    void endRepair() {
        repair = null;
    }

    void refuseDuringRepair() {
        if (repair != null) {
            throw CisternException.conflict(
                    "The log of the store " + files.name() + " is being repaired", "Try again after that");
        }
    }

    void reconcile(ConfigFile latest, ServiceSet services) {
        file = latest;
        if (repair != null) {
            repair.cancelUnlessIn(services.first(LogStorage.class));
            return;
        }
        unsettled = false;
        try {
            String settingsFault = inForce.read(file, services);
            StoreMetadata memo = files.readMemo();
            Optional<LogStorage> storage = services.first(LogStorage.class);
            if (!log.isOpenIn(storage)) {
                close(() -> storage.isEmpty() ? RunStatus.waiting(MissingBundleErrors.storage()) : RunStatus.STARTING);
                storage.ifPresent(this::open);
            }
            Optional.ofNullable(log.current()).ifPresent(open -> open.configure(inForce.logOptions()));
            warning = warningFor(memo, settingsFault);
            wire(memo, settingsFault, services);
            CisternException fault = logFault;
            logOnce(fault == null ? settingsFault : "Its log cannot be opened. " + fault.getMessage(), fault);
        } catch (RuntimeException e) {
            CisternException fault = CisternException.of(e);
            logOnce(fault.getMessage(), e);
            unsettled = fault.kind() == CisternException.Kind.TRANSIENT;
            stopCapture(() -> RunStatus.of(fault));
        }
    }

    void close() {
        if (repair != null) {
            repair.cancelUnlessIn(Optional.empty());
        }
        close(() -> RunStatus.STOPPED);
    }

    private void logOnce(@Nullable String problem, @Nullable Throwable cause) {
        if (problem != null && !problem.equals(loggedProblem)) {
            LOG.warn("Store {}: {}", files.name(), problem, cause);
        }
        loggedProblem = requireNonNullElse(problem, "");
    }

    private static boolean reportsFigures(Running running) {
        return running.supervisor.condition().state() == StoreState.RUNNING
                && (running.health.hasFreshFigures() || running.health.figures().isEmpty());
    }

    /** An order often follows the change of settings that it is for. */
    private void awaitStart() {
        long deadline = System.nanoTime() + START_PATIENCE.toNanos();
        while (status().state() == StoreState.STARTING
                && System.nanoTime() < deadline
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(START_POLL.toNanos());
        }
    }

    private static Optional<SnapshotStatus> snapshotOf(ChangeLog log, @Nullable Running running, long visibleEnd) {
        Optional<Snapshots> live = running == null ? Optional.empty() : running.health.snapshots();
        return live.isPresent() ? live.get().status(visibleEnd) : Snapshots.statusAtRest(log, visibleEnd);
    }

    private void open(LogStorage storage) {
        try {
            if (config().isPresent() || files.hasLog()) {
                log.open(storage, inForce.logOptions());
            }
        } catch (CisternException e) {
            logFault = e;
        }
    }

    private @Nullable String warningFor(StoreMetadata memo, @Nullable String settingsFault) {
        if (memo.deleted()) {
            return "The store is deleted. Its log stays readable until it is purged.";
        }
        if (!file.exists() && files.hasLog()) {
            return "Capture is stopped because " + files.configFile() + " is missing. Restore it, or delete the store.";
        }
        if (settingsFault != null && config().isPresent()) {
            return "The store keeps its former settings. " + settingsFault;
        }
        return memo.stopped() ? settingsFault : null;
    }

    private void wire(StoreMetadata memo, @Nullable String settingsFault, ServiceSet services) {
        StoreConfig settings = config().orElse(null);
        CisternException fault = logFault;
        ChangeLog open = log.current();
        Optional<FilterEngine> filter = services.first(FilterEngine.class);
        Optional<TransactionEngine> transactions = services.first(TransactionEngine.class);
        if (fault != null) {
            stopCapture(() -> RunStatus.of(fault));
        } else if (memo.stopped() || memo.deleted() || !file.exists()) {
            stopCapture(() -> RunStatus.STOPPED);
        } else if (settings == null) {
            stopCapture(() -> RunStatus.failed(settingsFault));
        } else if (open == null) {
            stopCapture(() -> RunStatus.waiting(MissingBundleErrors.storage()));
        } else if (filter.isEmpty() || transactions.isEmpty()) {
            RunStatus waiting = RunStatus.waiting(
                    filter.isEmpty() ? MissingBundleErrors.filter() : MissingBundleErrors.transactions());
            stopCapture(() -> waiting);
        } else {
            String scheme = settings.source().scheme();
            services.reader(scheme)
                    .ifPresentOrElse(
                            reader -> run(new CaptureDependencies(
                                    this,
                                    settings.source(),
                                    settings.rules(),
                                    settings.snapshots().auto(),
                                    reader,
                                    filter.get(),
                                    transactions.get(),
                                    open)),
                            () -> stopCapture(() -> RunStatus.waiting(MissingBundleErrors.reader(scheme, catalogue))));
        }
    }

    private void run(CaptureDependencies wiring) {
        Running running = capture;
        if (running == null || !running.wiring.equals(wiring)) {
            stopCapture(() -> RunStatus.STARTING);
            CaptureHealth health = new CaptureHealth();
            RepositionRequest first = order;
            order = null;
            capture = new Running(
                    wiring,
                    new Supervisor(
                            "Store " + files.name(),
                            "cistern-capture-" + files.name(),
                            () -> new CaptureAttempt(wiring, health, first)),
                    health);
        }
    }

    private void stopCapture(Supplier<RunStatus> reason) {
        Running running = capture;
        if (running != null) {
            running.supervisor.close();
        }
        idle = reason;
        capture = null;
    }

    private void close(Supplier<RunStatus> reason) {
        stopCapture(reason);
        log.close();
        logFault = null;
    }
}
