package dev.cistern.runtime.sink;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.cluster.Leadership;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.settings.Setting;
import dev.cistern.api.sink.CopyComparer;
import dev.cistern.api.sink.SinkProvider;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.runtime.compare.Comparisons;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.config.SinkConfig;
import dev.cistern.runtime.config.SinkCoverage;
import dev.cistern.runtime.config.SinkFiles;
import dev.cistern.runtime.config.SinkFiles.SinkMetadata;
import dev.cistern.runtime.consumer.ConsumerOffsets;
import dev.cistern.runtime.lifecycle.ManagedInstance;
import dev.cistern.runtime.lifecycle.RunStatus;
import dev.cistern.runtime.lifecycle.Supervisor;
import dev.cistern.runtime.rows.KeptRowsSummary;
import dev.cistern.runtime.search.Offsets;
import dev.cistern.runtime.services.MissingBundleErrors;
import dev.cistern.runtime.services.PluginCatalogue;
import dev.cistern.runtime.services.ServiceSet;
import dev.cistern.runtime.store.Store;
import dev.cistern.runtime.store.Stores;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One sink, which delivers a store's records to a target. {@link Sinks} changes a sink under the lock of its name. Any
 * thread may read its status without the lock.
 */
final class Sink extends ManagedInstance {

    private record Running(DeliveryDependencies dependencies, Supervisor supervisor, SinkProgress progress) {
        RunStatus status() {
            RunStatus status = supervisor.status();
            String retry = progress.retryReason();
            return retry != null && status.state() == StoreState.RUNNING
                    ? new RunStatus(StoreState.RETRYING, retry)
                    : status;
        }
    }

    private final SinkFiles files;
    private final Stores stores;
    private final Placeholders placeholders;
    private final PluginCatalogue catalogue;
    private final LongSupplier nanoClock;
    private final Comparisons comparisons;
    private final Supplier<Optional<String>> misnamedFileWarning;

    /** The last settings that were valid. */
    private volatile @Nullable SinkConfig config;

    private volatile @Nullable Running delivery;
    private volatile Supplier<RunStatus> idleStatus = () -> RunStatus.STARTING;
    private volatile @Nullable String warning;
    private Optional<Leadership> leadership = Optional.empty();

    Sink(
            SinkFiles files,
            Stores stores,
            Placeholders placeholders,
            PluginCatalogue catalogue,
            LongSupplier nanoClock,
            Supplier<Optional<String>> misnamedFileWarning) {
        super("Sink " + files.name());
        this.nanoClock = nanoClock;
        this.misnamedFileWarning = misnamedFileWarning;
        this.files = files;
        this.stores = stores;
        this.placeholders = placeholders;
        this.catalogue = catalogue;
        comparisons = new Comparisons(files, InstantSource.system());
    }

    SinkFiles files() {
        return files;
    }

    Optional<String> store() {
        return Optional.ofNullable(config).map(SinkConfig::store);
    }

    /** Whether this machine has the bundle for the sink's target. */
    boolean canDeliver() {
        return Optional.ofNullable(config)
                .flatMap(settings -> stores.services().sink(settings.scheme()))
                .isPresent();
    }

    SinkStatus status() {
        Running running = delivery;
        RunStatus runStatus = running == null ? idleStatus.get() : running.status();
        ChangeLog log = openLog().orElse(null);
        Long offset = running != null
                ? Long.valueOf(running.progress.offset())
                : log == null ? null : log.consumerOffsets().get(files.consumerId());
        List<Setting<?>> known = SinkConfig.keysWith(stores.services()
                .all(SinkProvider.class)
                .flatMap(provider -> provider.settings().stream())
                .toList());
        Optional<SinkCoverage> coverage = running == null ? Optional.empty() : running.progress.coverage();
        return new SinkStatus(
                files.name(),
                store().orElse(null),
                runStatus.state(),
                runStatus.error(),
                Stream.concat(
                                Stream.concat(Stream.ofNullable(warning), misnamedFileWarning.get().stream()),
                                running == null ? Stream.empty() : running.progress.warnings().stream())
                        .toList(),
                offset,
                log == null || offset == null ? null : log.status().nextOffset() - offset,
                log == null || offset == null ? null : new ConsumerOffsets(log).lagMillis(offset),
                running != null && runStatus.state() == StoreState.FAILED ? running.progress.gapOffset() : null,
                repairing(coverage),
                coverage.filter(SinkCoverage::partial).isPresent(),
                comparisons
                        .status(
                                runStatus.state() == StoreState.RUNNING
                                        ? null
                                        : "The sink is " + runStatus.state() + ".")
                        .orElse(null),
                Secrets.masked(file().settings(), known),
                file().version());
    }

    @Override
    protected void apply() {
        SinkConfig previous = config;
        String error = readSettings(stores.services());
        SinkMetadata metadata = files.readMetadata();
        SinkConfig settings = config;
        followLeadership();
        if (!file().exists()) {
            warning = "The sink is stopped because " + files.configFile()
                    + " is missing. Restore it, or delete the sink.";
            stop(() -> RunStatus.STOPPED);
        } else if (settings == null) {
            warning = null;
            stop(() -> RunStatus.failed(error));
        } else {
            warning = error == null ? null : "The sink keeps its previous settings. " + error;
            registerConsumer(settings, previous, metadata);
            startOrStopDelivery(settings, metadata, stores.services());
            resumeComparison();
        }
        logOnce(error, null);
    }

    @Override
    protected boolean shouldRetry() {
        return super.shouldRetry() || canPassGap(delivery) || isComparisonDue(delivery);
    }

    void compare(String include, boolean repair) {
        Running running = delivery;
        if (running == null) {
            throw CisternException.conflict(
                    "The sink " + files.name() + " is " + idleStatus.get().state()
                            + ", and a comparison needs it running",
                    "Try again once it is RUNNING");
        }
        if (!running.dependencies.provider().keepsCopy()) {
            throw CisternException.invalid(
                    "The sink " + files.name() + " delivers a stream of changes, and not tables",
                    "Name a sink that keeps a live copy");
        }
        copyOf(running).checkComparable(include);
        comparisons.request(include, repair);
        comparisons.resume(copyOf(running));
    }

    void cancelComparison() {
        comparisons.cancel();
    }

    /** Stores whether the sink is stopped; the next reconciliation acts on it. Starting a running sink does nothing. */
    void setStopped(boolean stopped) {
        Running running = delivery;
        if (stopped || running == null || running.supervisor.isIdle()) {
            close();
            SinkMetadata metadata = files.readMetadata();
            files.writeMetadata(new SinkMetadata(metadata.logId(), stopped, metadata.movedTo()));
        }
    }

    /** Stops delivery and stores a new offset, from which the next reconciliation continues. Returns the offset. */
    long seek(String position) {
        ChangeLog log = stores.get(store().orElseThrow(() -> CisternException.conflict(
                        "The sink " + files.name() + " has no valid settings", "Correct them first")))
                .log();
        long offset = Offsets.of(log, position.strip());
        log.cursorAt(offset); // Throws if the offset is outside the log.
        close();
        log.putConsumerOffset(files.consumerId(), offset);
        files.writeMetadata(new SinkMetadata(log.id(), files.readMetadata().stopped(), OptionalLong.of(offset)));
        return offset;
    }

    @Override
    public void close() {
        stop(() -> RunStatus.STOPPED);
    }

    /**
     * Removes the sink's consumer offset from the logs of other stores, so that it does not hold back their retention.
     */
    void removeConsumerExceptIn(Optional<ChangeLog> kept) {
        stores.instances().stream()
                .flatMap(store -> store.openLog().stream())
                .filter(log ->
                        !kept.equals(Optional.of(log)) && log.consumerOffsets().containsKey(files.consumerId()))
                .forEach(log -> log.removeConsumer(files.consumerId()));
    }

    /** The sink's tables that the store is repairing, and those whose existing rows the sink has yet to deliver. */
    private List<String> repairing(Optional<SinkCoverage> coverage) {
        SinkConfig settings = config;
        List<KeptTable> kept = store().flatMap(stores::find)
                .flatMap(Store::openRows)
                .map(KeptRows::tables)
                .orElse(List.of());
        Optional<TableFilter> wanted = stores.services()
                .first(FilterEngine.class)
                .filter(engine -> !kept.isEmpty())
                .map(engine -> settings == null ? null : engine.compile(settings.rules()));
        return KeptRowsSummary.names(Stream.concat(
                KeptRowsSummary.repairing(kept)
                        .filter(table ->
                                wanted.filter(filter -> filter.includes(table)).isPresent()),
                coverage.stream().flatMap(known -> Stream.concat(known.missing().stream(), known.awaited().stream()))));
    }

    /** Another member may have run the sink and its comparison since the last reconciliation. */
    private void followLeadership() {
        Optional<Leadership> current = store().flatMap(stores::find).flatMap(Store::leadership);
        if (!current.equals(leadership)) {
            stop(() -> RunStatus.STARTING);
            comparisons.reload();
            leadership = current;
        }
    }

    private void resumeComparison() {
        Running running = delivery;
        if (isComparisonDue(running)) {
            comparisons.request("", false);
        }
        if (running != null && running.dependencies.provider().keepsCopy()) {
            comparisons.resume(copyOf(running));
        }
    }

    private boolean isComparisonDue(@Nullable Running running) {
        return running != null
                && running.dependencies.provider().keepsCopy()
                && comparisons.isDue(
                        running.dependencies.config().target().settings().get(CopyComparer.INTERVAL))
                && running.supervisor.status().state() == StoreState.RUNNING
                && store().flatMap(stores::find).filter(Store::mayHaveSnapshots).isPresent();
    }

    private RunningCopy copyOf(Running running) {
        return new RunningCopy(running.dependencies.config(), running.progress, stores);
    }

    /** Whether delivery has stopped at a gap for which a snapshot has been requested since. */
    private boolean canPassGap(@Nullable Running running) {
        return running != null
                && running.supervisor.status().state() == StoreState.FAILED
                && running.progress.canPassGap();
    }

    private Optional<ChangeLog> openLog() {
        return store().flatMap(stores::find).flatMap(Store::openLog);
    }

    /** Adopts the file's settings if they are valid. Returns the error if they are not, and otherwise null. */
    private @Nullable String readSettings(ServiceSet services) {
        String error = file().error();
        if (file().exists() && error == null) {
            try {
                config = SinkConfig.of(files.name(), file().settings(), placeholders, services);
            } catch (CisternException e) {
                error = e.at(files.configFile().toString()).getMessage();
            }
        }
        try {
            // The previous settings may have been accepted without a full check, while their provider was not running.
            Optional.ofNullable(config).ifPresent(kept -> kept.check(services));
        } catch (CisternException e) {
            config = null;
        }
        return error;
    }

    /**
     * Stores the sink's consumer offset before the sink first connects. So {@code latest} means now, and retention
     * keeps the sink's records however long its target is unreachable. Until that first connection, a change of
     * {@code from} applies.
     */
    private void registerConsumer(SinkConfig settings, @Nullable SinkConfig previous, SinkMetadata metadata) {
        boolean fromChanged = previous != null && !previous.from().equals(settings.from());
        boolean isNew = metadata.logId().isEmpty();
        openLog()
                .filter(log ->
                        leadership.isPresent() && (isNew || metadata.logId().equals(log.id())))
                .ifPresent(log -> {
                    if (!log.consumerOffsets().containsKey(files.consumerId()) || (isNew && fromChanged)) {
                        close();
                        log.putConsumerOffset(
                                files.consumerId(), Offsets.of(log, isNew ? settings.from() : "earliest"));
                    }
                });
    }

    private void startOrStopDelivery(SinkConfig settings, SinkMetadata metadata, ServiceSet services) {
        ChangeLog log = openLog().orElse(null);
        Optional<SinkProvider> provider = services.sink(settings.scheme());
        Optional<FilterEngine> filter = services.first(FilterEngine.class).filter(engine -> settings.needsFilter());
        if (metadata.stopped()) {
            stop(() -> RunStatus.STOPPED);
        } else if (stores.find(settings.store()).isEmpty()) {
            stop(() -> RunStatus.failed(
                    "There is no store named " + settings.store() + ". Create it, or correct the sink's settings."));
        } else if (log == null) {
            stop(() -> services.first(LogStorage.class).isEmpty()
                    ? RunStatus.waiting(MissingBundleErrors.storage())
                    : new RunStatus(
                            StoreState.RETRYING,
                            "The log of the store " + settings.store() + " is not open. See that store."));
        } else if (!metadata.logId().isEmpty() && !metadata.logId().equals(log.id())) {
            stop(() -> RunStatus.failed(
                    "The store " + settings.store() + " has another log than the one that the sink has read."
                            + " Bring the target or its consumers up to date, then go on with "
                            + files.seekCommand(settings.store(), "earliest") + "."));
        } else if (leadership.isEmpty()) {
            stop(() -> RunStatus.standingBy(stores.find(settings.store()).flatMap(Store::replica)));
        } else if (provider.isEmpty()) {
            stop(() -> RunStatus.waiting(MissingBundleErrors.sink(settings.scheme(), catalogue)));
        } else if (filter.isEmpty() && settings.needsFilter()) {
            stop(() -> RunStatus.waiting(MissingBundleErrors.filter()));
        } else {
            services.findFormat(settings.format())
                    .ifPresentOrElse(
                            format -> startDelivery(new DeliveryDependencies(
                                    settings,
                                    provider.get(),
                                    format,
                                    filter.orElse(null),
                                    log,
                                    leadership.orElseThrow())),
                            () -> stop(
                                    () -> RunStatus.waiting(MissingBundleErrors.format(settings.format(), services))));
        }
    }

    /** Starts delivery, or restarts it if its dependencies have changed. */
    private void startDelivery(DeliveryDependencies dependencies) {
        Running running = delivery;
        if (running == null || !running.dependencies.equals(dependencies) || canPassGap(running)) {
            stop(() -> RunStatus.STARTING);
            removeConsumerExceptIn(Optional.of(dependencies.log()));
            SinkProgress progress =
                    new SinkProgress(dependencies.log(), dependencies.leadership(), files.consumerId(), nanoClock);
            Supervisor supervisor = new Supervisor(
                    "Sink " + files.name(),
                    "cistern-sink-" + files.name(),
                    () -> new DeliveryAttempt(
                            dependencies,
                            files.ownedBy(dependencies.config().store()),
                            progress,
                            stores,
                            comparisons.tasks()));
            delivery = new Running(dependencies, supervisor, progress);
        }
    }

    @Override
    protected void stop(Supplier<RunStatus> reason) {
        Running running = delivery;
        comparisons.pause();
        if (running != null) {
            running.supervisor.close();
            running.progress.save();
        }
        idleStatus = reason;
        delivery = null;
    }
}
