package dev.cistern.runtime.store;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.admin.StoreStatus;
import dev.cistern.api.cluster.Leadership;
import dev.cistern.api.cluster.Replica;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.api.rows.RowStorage;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.api.storage.RepairResult;
import dev.cistern.api.transaction.OpenTransaction;
import dev.cistern.api.transaction.TransactionEngine;
import dev.cistern.runtime.capture.CaptureAttempt;
import dev.cistern.runtime.capture.CaptureDependencies;
import dev.cistern.runtime.capture.CaptureHealth;
import dev.cistern.runtime.capture.RepositionRequest;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.SnapshotPolicy;
import dev.cistern.runtime.config.SourceClaim;
import dev.cistern.runtime.config.StoreConfig;
import dev.cistern.runtime.config.StoreFiles;
import dev.cistern.runtime.config.StoreFiles.StoreMetadata;
import dev.cistern.runtime.filter.CapturedTables;
import dev.cistern.runtime.lifecycle.ManagedInstance;
import dev.cistern.runtime.lifecycle.RunStatus;
import dev.cistern.runtime.lifecycle.Supervisor;
import dev.cistern.runtime.services.MissingBundleErrors;
import dev.cistern.runtime.services.PluginCatalogue;
import dev.cistern.runtime.services.ServiceSet;
import dev.cistern.runtime.snapshot.AlignedReaders;
import dev.cistern.runtime.snapshot.Snapshots;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One source and its log. The log is open whenever storage is available, so that it can be read even while capture is
 * stopped. {@link Stores} changes a store under the lock of its name. Any thread may read its status without the lock.
 */
public final class Store extends ManagedInstance {
    private static final Duration START_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration START_POLL_INTERVAL = Duration.ofMillis(20);

    private final StoreFiles files;
    private final StoreSettings settings;
    private final PluginCatalogue catalogue;
    private final Supplier<ServiceSet> currentServices;
    private final StoreLog log;
    private final SourceProbe probe = new SourceProbe();

    /** Warnings about misnamed files and about leftovers in the source. */
    private final Supplier<List<String>> externalWarnings;

    /** A request that the next capture must carry out. */
    private @Nullable RepositionRequest pendingReposition;

    private @Nullable LogRepair repair;

    private volatile @Nullable RunningCapture capture;
    /**
     * The status to show while there is no capture. It is computed lazily, because looking up a missing reader's
     * feature must wait until no bundle is changing.
     */
    private volatile Supplier<RunStatus> idleStatus = () -> RunStatus.STARTING;

    private volatile @Nullable String warning;
    private volatile @Nullable CisternException logFailure;

    Store(
            StoreFiles files,
            Placeholders placeholders,
            PluginCatalogue catalogue,
            Supplier<ServiceSet> currentServices,
            Supplier<List<String>> externalWarnings) {
        super("Store " + files.name());
        this.currentServices = currentServices;
        this.externalWarnings = externalWarnings;
        this.files = files;
        settings = new StoreSettings(files, placeholders);
        this.catalogue = catalogue;
        log = new StoreLog(files);
    }

    /** The open log. Throws, with the reason, if the log is not open. */
    public ChangeLog log() {
        ChangeLog open = log.current();
        if (open == null) {
            String reason = requireNonNullElse(
                    logFailure == null ? idleStatus.get().error() : logFailure.getMessage(),
                    "The store has not created it yet");
            throw CisternException.retry(
                    "The log of the store " + files.name() + " is not open. " + reason,
                    "Try again once that is resolved");
        }
        return open;
    }

    public Optional<ChangeLog> openLog() {
        return Optional.ofNullable(log.current());
    }

    /** The kept rows. Throws, with the reason, if they are not open. */
    public KeptRows rows() {
        log();
        return openRows().orElseThrow(MissingBundleErrors::rows);
    }

    public Optional<KeptRows> openRows() {
        return Optional.ofNullable(log.rows());
    }

    public StoreStatus status() {
        RunningCapture running = capture;
        RunStatus runStatus =
                running == null ? idleStatus.get() : running.supervisor().status();
        List<String> warnings = Stream.concat(Stream.ofNullable(warning), externalWarnings.get().stream())
                .toList();
        return new StoreReport(log, running, runStatus, warnings, probe.metrics())
                .toStatus(files.name(), settings.masked(), file().version());
    }

    /** Empty on a single machine, and while the log is not open. */
    public Optional<Replica> replica() {
        return log.replica();
    }

    /** Present while this machine may run the store and its sinks. */
    public Optional<Leadership> leadership() {
        return log.leadership();
    }

    /** Whether this machine has valid settings for the store, and every bundle that its capture needs. */
    public boolean canCapture() {
        ServiceSet services = currentServices.get();
        return log.rows() != null
                && readerIn(services).isPresent()
                && services.first(FilterEngine.class).isPresent()
                && services.first(TransactionEngine.class).isPresent();
    }

    public boolean hasBeenRetryingFor(Duration time) {
        return Optional.ofNullable(capture)
                .filter(running -> running.supervisor().hasBeenRetryingFor(time))
                .isPresent();
    }

    /** The snapshots of the running capture. Throws, with the reason, if the store cannot take a snapshot now. */
    public Snapshots snapshots() {
        awaitStart();
        RunningCapture running = capture;
        if (running != null
                && !running.dependencies()
                        .reader()
                        .hasSnapshots(running.dependencies().source())) {
            throw SnapshotPolicy.unsupported(
                    running.dependencies().source(), "Load existing rows with the source's own tools");
        }
        return Optional.ofNullable(running)
                .flatMap(present -> present.health().snapshots())
                .orElseThrow(() -> CisternException.conflict(
                        "The store " + files.name() + " is " + status().state() + ", and snapshots need it running",
                        "Try again once it is RUNNING"));
    }

    /** Empty unless capture is running. */
    public Optional<AlignedReaders> alignedReaders() {
        return Optional.ofNullable(capture).flatMap(running -> running.health().alignedReaders());
    }

    /** Whether the store's source supports snapshots. True while that is not known, because its reader is missing. */
    public boolean mayHaveSnapshots() {
        return source().flatMap(source ->
                        currentServices.get().reader(source.scheme()).map(reader -> reader.hasSnapshots(source)))
                .orElse(true);
    }

    public Optional<Source> source() {
        return config().map(StoreConfig::source);
    }

    public List<OpenTransaction> openTransactions() {
        RunningCapture running = capture;
        return running == null ? List.of() : running.health().openTransactions();
    }

    public StoreFiles files() {
        return files;
    }

    public Optional<StoreConfig> config() {
        return settings.config();
    }

    /** Whether the store's filter includes a table. */
    public boolean captures(TableId table, FilterEngine engine) {
        return config().filter(config -> new CapturedTables(engine.compile(config.rules())).contains(table))
                .isPresent();
    }

    Optional<SourceClaim> currentClaim(String logId) {
        return settings.currentClaim(logId);
    }

    /** Keeps the source's metrics current while the reader does not report them. */
    void probeSource(Executor workers, ServiceSet services) {
        RunningCapture running = capture;
        Optional<Source> source = source();
        Optional<ReaderProvider> reader = source.flatMap(present -> services.reader(present.scheme()));
        if (reader.isEmpty() || leadership().isEmpty() || (running != null && running.reportsMetrics())) {
            probe.clear();
        } else if (!log.id().isEmpty()) {
            probe.refresh(workers, reader.get(), source.orElseThrow(), log.id());
        }
    }

    @Override
    protected boolean shouldRetry() {
        CisternException failure = logFailure;
        boolean awaitsLog = failure == null
                && log.current() == null
                && config().isPresent()
                && files.etc().membership().isClustered();
        return super.shouldRetry()
                || awaitsLog
                || (failure != null && failure.kind() == CisternException.Kind.TRANSIENT);
    }

    /**
     * Discards a capture that has failed, ended or is backing off, so that the next reconciliation starts a new one.
     */
    void resetIfIdle() {
        RunningCapture running = capture;
        if (running != null && running.supervisor().isIdle()) {
            stop(() -> RunStatus.STARTING);
        }
    }

    /** Stops capture, so that the next reconciliation restarts it with the request. */
    void reposition(RepositionRequest next, ServiceSet services) {
        if (log().status().position() == null) {
            throw CisternException.conflict(
                    "The store " + files.name() + " has no position yet", "Change its start setting instead");
        }
        readerIn(services).ifPresent(reader -> reader.validateReposition(next.target()));
        stop(() -> RunStatus.STARTING);
        pendingReposition = next;
    }

    /** Refuses a request that no capture has taken. Otherwise it would move a capture that starts much later. */
    void refusePendingReposition() {
        if (pendingReposition != null) {
            pendingReposition.refuse(CisternException.conflict(
                    "The store cannot run. "
                            + requireNonNullElse(idleStatus.get().error(), "It has no settings"),
                    "Try again once that is resolved"));
            pendingReposition = null;
        }
    }

    /** Closes the log until {@link #endRepair}. */
    LogRepair beginRepair(LogStorage storage) {
        refuseDuringRepair();
        LogRepair started = new LogRepair(storage, files);
        closeLog(() -> new RunStatus(StoreState.STARTING, "Its log is being repaired."));
        repair = started;
        return started;
    }

    void endRepair(RepairResult result) {
        if (!result.findings().isEmpty()) {
            log.markRepaired();
        }
        repair = null;
    }

    void refuseDuringRepair() {
        if (repair != null) {
            throw CisternException.conflict(
                    "The log of the store " + files.name() + " is being repaired", "Try again after the repair");
        }
    }

    @Override
    protected void apply() {
        ServiceSet services = currentServices.get();
        Optional<LogStorage> storage = services.first(LogStorage.class);
        if (repair != null) {
            repair.cancelUnlessUsing(storage);
            return;
        }
        String settingsError = settings.apply(file(), services);
        if (!log.isOpenIn(storage)) {
            closeLog(() -> storage.isEmpty() ? RunStatus.waiting(MissingBundleErrors.storage()) : RunStatus.STARTING);
            storage.ifPresent(this::tryOpenLog);
        }
        log.recordId();
        StoreMetadata metadata = files.readMetadata();
        Optional<RowStorage> rowStorage = services.first(RowStorage.class);
        if (log.current() != null && !log.areRowsOpenIn(rowStorage)) {
            stop(() -> RunStatus.STARTING);
            log.reopenRows(rowStorage);
        }
        openLog().ifPresent(open -> open.configure(settings.logOptions()));
        warning = warningFor(metadata, settingsError);
        startOrStopCapture(metadata, settingsError, services);
        CisternException failure = logFailure;
        logOnce(failure == null ? settingsError : "Its log cannot be opened. " + failure.getMessage(), failure);
    }

    @Override
    public void close() {
        if (repair != null) {
            repair.cancelUnlessUsing(Optional.empty());
        }
        closeLog(() -> RunStatus.STOPPED);
    }

    /** Waits for capture to start, since a snapshot request often follows a change of settings that restarted it. */
    private void awaitStart() {
        long deadline = System.nanoTime() + START_TIMEOUT.toNanos();
        while (status().state() == StoreState.STARTING
                && System.nanoTime() < deadline
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(START_POLL_INTERVAL.toNanos());
        }
    }

    private void tryOpenLog(LogStorage storage) {
        try {
            if (config().isPresent() || log.exists()) {
                log.open(storage, settings.logOptions());
            }
        } catch (CisternException e) {
            logFailure = e;
        }
    }

    private @Nullable String warningFor(StoreMetadata metadata, @Nullable String settingsError) {
        if (metadata.deleted()) {
            return "The store is deleted. Its log stays readable until it is purged.";
        }
        if (!file().exists() && files.hasLog()) {
            return "Capture is stopped because " + files.configFile() + " is missing. Restore it, or delete the store.";
        }
        if (settingsError != null && config().isPresent()) {
            return "The store keeps its previous settings. " + settingsError;
        }
        return metadata.stopped() ? settingsError : null;
    }

    private void startOrStopCapture(StoreMetadata metadata, @Nullable String settingsError, ServiceSet services) {
        StoreConfig config = config().orElse(null);
        CisternException failure = logFailure;
        ChangeLog open = log.current();
        KeptRows rows = log.rows();
        FilterEngine filter = services.first(FilterEngine.class).orElse(null);
        TransactionEngine transactions = services.first(TransactionEngine.class).orElse(null);
        ReaderProvider reader = readerIn(services).orElse(null);
        Leadership leadership = leadership().orElse(null);
        if (failure != null) {
            boolean awaitsCluster =
                    files.etc().membership().isClustered() && failure.kind() == CisternException.Kind.TRANSIENT;
            stop(() -> awaitsCluster ? RunStatus.waiting(failure) : RunStatus.of(failure));
        } else if (metadata.stopped() || metadata.deleted() || !file().exists()) {
            stop(() -> RunStatus.STOPPED);
        } else if (config == null) {
            stop(() -> RunStatus.failed(settingsError));
        } else if (open == null) {
            stop(() -> services.first(LogStorage.class).isEmpty()
                    ? RunStatus.waiting(MissingBundleErrors.storage())
                    : RunStatus.STARTING);
        } else if (leadership == null) {
            stop(() -> RunStatus.standingBy(replica()));
        } else if (rows == null) {
            stop(() -> RunStatus.waiting(MissingBundleErrors.rows()));
        } else if (filter == null) {
            stop(() -> RunStatus.waiting(MissingBundleErrors.filter()));
        } else if (transactions == null) {
            stop(() -> RunStatus.waiting(MissingBundleErrors.transactions()));
        } else if (reader == null) {
            String scheme = config.source().scheme();
            stop(() -> RunStatus.waiting(MissingBundleErrors.reader(scheme, catalogue)));
        } else {
            startCapture(new CaptureDependencies(
                    files,
                    settings,
                    config.source(),
                    config.rules(),
                    config.keep(),
                    config.snapshots().auto(),
                    reader,
                    filter,
                    transactions,
                    open,
                    rows,
                    leadership));
        }
    }

    private Optional<ReaderProvider> readerIn(ServiceSet services) {
        return source().flatMap(source -> services.reader(source.scheme()));
    }

    /** Starts capture, or restarts it if its dependencies have changed. */
    private void startCapture(CaptureDependencies dependencies) {
        RunningCapture running = capture;
        if (running == null || !running.dependencies().equals(dependencies)) {
            stop(() -> RunStatus.STARTING);
            CaptureHealth health = new CaptureHealth(InstantSource.system());
            RepositionRequest reposition = pendingReposition;
            pendingReposition = null;
            Supervisor supervisor = new Supervisor(
                    "Store " + files.name(),
                    "cistern-capture-" + files.name(),
                    () -> new CaptureAttempt(dependencies, health, reposition));
            capture = new RunningCapture(dependencies, supervisor, health);
        }
    }

    @Override
    protected void stop(Supplier<RunStatus> reason) {
        RunningCapture running = capture;
        if (running != null) {
            running.supervisor().close();
        }
        idleStatus = reason;
        capture = null;
    }

    private void closeLog(Supplier<RunStatus> reason) {
        stop(reason);
        log.close();
        logFailure = null;
    }
}
