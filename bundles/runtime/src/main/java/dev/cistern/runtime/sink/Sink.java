package dev.cistern.runtime.sink;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.settings.Setting;
import dev.cistern.api.sink.SinkProvider;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.runtime.config.ConfigFile;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.config.SinkConfig;
import dev.cistern.runtime.config.SinkFiles;
import dev.cistern.runtime.config.SinkFiles.SinkMetadata;
import dev.cistern.runtime.consumer.ConsumerOffsets;
import dev.cistern.runtime.consumer.RecordStreams;
import dev.cistern.runtime.lifecycle.MissingBundleErrors;
import dev.cistern.runtime.lifecycle.PluginCatalogue;
import dev.cistern.runtime.lifecycle.RunStatus;
import dev.cistern.runtime.lifecycle.ServiceSet;
import dev.cistern.runtime.lifecycle.Supervisor;
import dev.cistern.runtime.store.Store;
import dev.cistern.runtime.store.Stores;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One sink. As with a store, {@link #reconcile} works out what should be running and makes it so. {@link Sinks} calls it
 * under its lock; looking takes no lock.
 */
final class Sink {
    private static final Logger LOG = LoggerFactory.getLogger(Sink.class);

    private record Running(DeliveryDependencies wiring, Supervisor supervisor, SinkProgress progress) {}

    private final SinkFiles files;
    private final Stores stores;
    private final Placeholders placeholders;
    private final PluginCatalogue catalogue;
    private final Supplier<Optional<String>> notice;

    /** The last settings that were good. */
    private volatile @Nullable SinkConfig config;

    private volatile ConfigFile file = ConfigFile.ABSENT;
    private volatile @Nullable Running delivery;
    private volatile Supplier<RunStatus> idle = () -> RunStatus.STARTING;
    private volatile @Nullable String warning;

    /** Whether the last reconciliation met a fault that may pass. */
    private volatile boolean unsettled;

    private String loggedProblem = "";

    Sink(
            SinkFiles files,
            Stores stores,
            Placeholders placeholders,
            PluginCatalogue catalogue,
            Supplier<Optional<String>> notice) {
        this.notice = notice;
        this.files = files;
        this.stores = stores;
        this.placeholders = placeholders;
        this.catalogue = catalogue;
    }

    static String seekCommand(String store, SinkFiles files, String place) {
        return "cdc:seek " + store + " " + files.consumerId() + " " + place;
    }

    SinkFiles files() {
        return files;
    }

    ConfigFile file() {
        return file;
    }

    Optional<String> store() {
        return Optional.ofNullable(config).map(SinkConfig::store);
    }

    SinkStatus status() {
        Running running = delivery;
        RunStatus condition = running == null ? idle.get() : running.supervisor.condition();
        Optional<ChangeLog> log = openLog();
        Long offset = running != null
                ? Long.valueOf(running.progress.offset())
                : log.map(open -> open.consumers().get(files.consumerId())).orElse(null);
        Optional<ChangeLog> measured = log.filter(open -> offset != null);
        List<Setting<?>> known = SinkConfig.keysWith(stores.services()
                .all(SinkProvider.class)
                .flatMap(provider -> provider.settings().stream())
                .toList());
        return new SinkStatus(
                files.name(),
                store().orElse(null),
                condition.state(),
                condition.error(),
                Stream.concat(
                                Stream.concat(Stream.ofNullable(warning), notice.get().stream()),
                                running == null ? Stream.empty() : running.progress.warnings().stream())
                        .toList(),
                offset,
                measured.map(open -> open.status().nextOffset() - requireNonNull(offset))
                        .orElse(null),
                measured.map(open -> new ConsumerOffsets(open).lagMillis(requireNonNull(offset)))
                        .orElse(null),
                Secrets.masked(file.settings(), known),
                file.version());
    }

    boolean shouldRetry() {
        return unsettled;
    }

    void reconcile(ConfigFile latest) {
        file = latest;
        unsettled = false;
        try {
            Optional<String> formerFrom = Optional.ofNullable(config).map(SinkConfig::from);
            String fault = readSettings(stores.services());
            SinkMetadata memo = files.readMemo();
            warning = !file.exists()
                    ? "The sink is stopped because " + files.configFile()
                            + " is missing. Restore it, or delete the sink."
                    : fault != null && config != null ? "The sink keeps its former settings. " + fault : null;
            SinkConfig settings = config;
            if (!file.exists()) {
                stop(() -> RunStatus.STOPPED);
            } else if (settings == null) {
                stop(() -> RunStatus.failed(fault));
            } else {
                place(
                        settings,
                        memo,
                        formerFrom
                                .filter(former -> !former.equals(settings.from()))
                                .isPresent());
                wire(settings, memo, stores.services());
            }
            logOnce(fault, null);
        } catch (RuntimeException e) {
            CisternException fault = CisternException.of(e);
            logOnce(fault.getMessage(), e);
            unsettled = fault.kind() == CisternException.Kind.TRANSIENT;
            stop(() -> RunStatus.of(fault));
        }
    }

    /** The next reconciliation goes on. A running sink that is not to stop is left alone. */
    void setStopped(boolean stopped) {
        Running running = delivery;
        if (stopped || running == null || running.supervisor.isIdle()) {
            close();
            SinkMetadata memo = files.readMemo();
            files.writeMemo(new SinkMetadata(memo.logId(), stopped, memo.movedTo()));
        }
    }

    /** The next reconciliation goes on from there. */
    long move(String place) {
        ChangeLog log = stores.get(store().orElseThrow(() -> CisternException.conflict(
                        "The sink " + files.name() + " has no settings that are good", "Correct them first")))
                .log();
        long offset = RecordStreams.offsetOf(log, place.strip());
        log.read(offset);
        close();
        log.putConsumer(files.consumerId(), offset);
        files.writeMemo(new SinkMetadata(log.id(), files.readMemo().stopped(), OptionalLong.of(offset)));
        return offset;
    }

    void close() {
        stop(() -> RunStatus.STOPPED);
    }

    /** Lets retention go on in the stores that it does not read. */
    void leaveAllBut(Optional<ChangeLog> kept) {
        stores.all().stream()
                .flatMap(store -> store.openLog().stream())
                .filter(log -> !kept.equals(Optional.of(log)) && log.consumers().containsKey(files.consumerId()))
                .forEach(log -> log.removeConsumer(files.consumerId()));
    }

    private void logOnce(@Nullable String problem, @Nullable Throwable cause) {
        if (problem != null && !problem.equals(loggedProblem)) {
            LOG.warn("Sink {}: {}", files.name(), problem, cause);
        }
        loggedProblem = requireNonNullElse(problem, "");
    }

    private Optional<ChangeLog> openLog() {
        return store().flatMap(stores::find).flatMap(Store::openLog);
    }

    /** Takes the file's settings if they are good, and else returns why not. */
    private @Nullable String readSettings(ServiceSet services) {
        String fault = file.fault();
        if (file.exists() && fault == null) {
            try {
                config = SinkConfig.of(files.name(), file.settings(), placeholders, services);
            } catch (CisternException e) {
                fault = e.at(files.configFile().toString()).getMessage();
            }
        }
        try {
            // The settings that are kept may have been taken unchecked, while their provider was away.
            Optional.ofNullable(config).ifPresent(kept -> kept.check(services));
        } catch (CisternException e) {
            config = null;
        }
        return fault;
    }

    /** Makes it a consumer at once, so that {@code latest} means now and retention waits, however long the target is away. */
    private void place(SinkConfig settings, SinkMetadata memo, boolean fromChanged) {
        Optional<ChangeLog> own =
                openLog().filter(log -> memo.logId().isEmpty() || memo.logId().equals(log.id()));
        own.ifPresent(log -> {
            boolean isNew = memo.logId().isEmpty();
            if (!log.consumers().containsKey(files.consumerId()) || (isNew && fromChanged)) {
                close();
                log.putConsumer(files.consumerId(), RecordStreams.offsetOf(log, isNew ? settings.from() : "earliest"));
            }
        });
    }

    private void wire(SinkConfig settings, SinkMetadata memo, ServiceSet services) {
        Optional<Store> store = stores.find(settings.store());
        Optional<ChangeLog> log = openLog();
        Optional<SinkProvider> provider = services.sink(settings.scheme());
        Optional<FilterEngine> filter = services.first(FilterEngine.class)
                .filter(engine -> !settings.rules().admitsEverything());
        if (memo.stopped()) {
            stop(() -> RunStatus.STOPPED);
        } else if (store.isEmpty()) {
            stop(() -> RunStatus.failed(
                    "There is no store named " + settings.store() + ". Create it, or correct the sink's settings."));
        } else if (log.isEmpty()) {
            stop(() -> services.first(LogStorage.class).isEmpty()
                    ? RunStatus.waiting(MissingBundleErrors.storage())
                    : new RunStatus(
                            StoreState.RETRYING,
                            "The log of the store " + settings.store() + " is not open. See that store."));
        } else if (!memo.logId().isEmpty() && !memo.logId().equals(log.get().id())) {
            stop(() -> RunStatus.failed(
                    "The store " + settings.store() + " has another log than the one that the sink has read."
                            + " Bring the target or its consumers up to date, then go on with "
                            + seekCommand(settings.store(), files, "earliest") + "."));
        } else if (provider.isEmpty()) {
            stop(() -> RunStatus.waiting(MissingBundleErrors.sink(settings.scheme(), catalogue)));
        } else if (filter.isEmpty() && !settings.rules().admitsEverything()) {
            stop(() -> RunStatus.waiting(MissingBundleErrors.filter()));
        } else {
            services.format(settings.format())
                    .ifPresentOrElse(
                            format -> run(new DeliveryDependencies(
                                    settings, provider.get(), format, filter.orElse(null), log.get())),
                            () -> stop(() -> RunStatus.waiting(MissingBundleErrors.formats())));
        }
    }

    private void run(DeliveryDependencies wiring) {
        Running running = delivery;
        if (running == null || !running.wiring.equals(wiring)) {
            stop(() -> RunStatus.STARTING);
            leaveAllBut(Optional.of(wiring.log()));
            SinkProgress progress = new SinkProgress(wiring.log(), files.consumerId());
            Supervisor supervisor = new Supervisor(
                    "Sink " + files.name(),
                    "cistern-sink-" + files.name(),
                    () -> new DeliveryAttempt(wiring, files, progress, stores));
            delivery = new Running(wiring, supervisor, progress);
        }
    }

    private void stop(Supplier<RunStatus> reason) {
        Running running = delivery;
        if (running != null) {
            running.supervisor.close();
            running.progress.save();
        }
        idle = reason;
        delivery = null;
    }
}
