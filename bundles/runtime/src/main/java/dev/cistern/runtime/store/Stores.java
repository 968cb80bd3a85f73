package dev.cistern.runtime.store;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.SourceCheck;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.api.storage.RepairResult;
import dev.cistern.runtime.capture.RepositionRequest;
import dev.cistern.runtime.config.ConfigKind;
import dev.cistern.runtime.config.EtcFolder;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.config.SourceClaim;
import dev.cistern.runtime.config.StoreConfig;
import dev.cistern.runtime.config.StoreFiles;
import dev.cistern.runtime.config.StoreFiles.StoreMetadata;
import dev.cistern.runtime.lifecycle.Reconciler;
import dev.cistern.runtime.services.MissingBundleErrors;
import dev.cistern.runtime.services.PluginCatalogue;
import dev.cistern.runtime.services.ServiceSet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All stores of an installation, and the services that stores and sinks use. Thread-safe, as {@link Reconciler} is. */
public final class Stores extends Reconciler<Store> {
    private final EtcFolder etc;
    private final Path data;
    private final Placeholders placeholders;
    private final PluginCatalogue catalogue;
    private final SourceCleanup cleanup;
    private volatile ServiceSet services = ServiceSet.NONE;
    private volatile Consumer<Optional<String>> listener = store -> {};

    public Stores(EtcFolder etc, Path data, Placeholders placeholders, PluginCatalogue catalogue) {
        super(ConfigKind.STORE, etc);
        this.etc = etc;
        this.data = data;
        this.placeholders = placeholders;
        this.catalogue = catalogue;
        cleanup = new SourceCleanup(etc, placeholders, () -> services);
    }

    public EtcFolder etc() {
        return etc;
    }

    /** The parent of the logs' folders. */
    public Path data() {
        return data;
    }

    public ServiceSet services() {
        return services;
    }

    /**
     * Sets the one listener. It is called with a store's name, under that store's lock, when the store's log may have
     * changed. It is called with no name when a service has come or gone.
     */
    public void onChange(Consumer<Optional<String>> action) {
        listener = action;
    }

    /** Adds or removes a service. When this method returns, no store or sink uses a service that was removed. */
    public synchronized void updateServices(UnaryOperator<ServiceSet> change) {
        services = change.apply(services);
        reconcileWhere(store -> true);
        listener.accept(Optional.empty());
    }

    @Override
    public void load() {
        cleanup.load();
        super.load();
    }

    /** Applies a change that another member has made to the record of what stores have created in their sources. */
    public void reloadClaims() {
        cleanup.load();
    }

    /** Also refreshes the metrics of idle stores' sources, and retries the cleanup after deleted stores. */
    @Override
    public void poll(Executor workers) {
        super.poll(workers);
        instances().forEach(store -> store.probeSource(workers, services));
        cleanup.retry(workers, locks::isBusy);
    }

    /**
     * Checks a source against the given settings, merged with those of the named store if there is one. It holds no
     * lock while it waits for the source.
     */
    public SourceCheck check(@Nullable String name, Map<String, String> given) {
        Optional<Store> store = Optional.ofNullable(name).map(this::get);
        Map<String, String> written =
                store.map(known -> known.files().readConfig().settings()).orElse(Map.of());
        return SourceChecks.run(configOf(Secrets.merge(written, given)), store, services, catalogue);
    }

    public void setStopped(String name, boolean stopped) {
        locks.run(name, () -> {
            Store store = get(name);
            StoreFiles files = store.files();
            if (!stopped) {
                checkChangeable(name);
                store.resetIfIdle();
            }
            StoreMetadata metadata = files.readMetadata();
            if (metadata.stopped() != stopped) {
                files.writeMetadata(new StoreMetadata(metadata.logId(), stopped, metadata.deleted()));
            }
            reload(name);
        });
    }

    /**
     * Moves a store's capture to another source position, and starts the store. It holds no lock while it waits for the
     * source. If the request is refused, a store that was stopped is stopped again.
     */
    public void reposition(String name, String target) {
        RepositionRequest request = new RepositionRequest(target);
        boolean wasStopped = locks.call(name, () -> {
            Store store = get(name);
            checkChangeable(name);
            boolean stopped = store.files().readMetadata().stopped();
            store.reposition(request, services);
            setStopped(name, false);
            store.refusePendingReposition();
            return stopped;
        });
        try {
            request.await();
        } catch (CisternException e) {
            if (wasStopped) {
                setStopped(name, true);
            }
            throw e;
        }
    }

    /** Repairs a store's log. It holds no lock during the repair, which reads the whole log. */
    public RepairResult repair(String name, boolean restored) {
        Store store = get(name);
        if (etc.membership().isClustered()) {
            throw CisternException.conflict(
                    "A member of a cluster replaces a damaged log from the others by itself",
                    "Run cdc:verify " + name
                            + " on it. If every member's log is damaged, repair one on a single machine");
        }
        LogRepair repair = locks.call(
                name,
                () -> store.beginRepair(services.first(LogStorage.class).orElseThrow(MissingBundleErrors::storage)));
        RepairResult result = new RepairResult(List.of("The repair did not finish."));
        try {
            result = repair.run(restored);
            return result;
        } finally {
            RepairResult outcome = result;
            locks.run(name, () -> {
                store.endRepair(outcome);
                reload(name);
            });
        }
    }

    /**
     * Deletes a store, and with {@code purge} its log too. Returns a warning for each object left in the source.
     *
     * <p>Capture stops first, and the claims are abandoned before the settings file is deleted, so a crash at any step
     * forgets nothing that must be dropped.
     */
    public List<String> delete(String name, boolean purge) {
        return locks.call(name, () -> {
            Store store = get(name);
            store.refuseDuringRepair();
            ConfigKind.STORE.requireOwnFile(etc.path(), name);
            StoreFiles files = store.files();
            Optional<LogStorage> storage = services.first(LogStorage.class);
            if (purge && storage.isEmpty()) {
                throw MissingBundleErrors.storage();
            }
            StoreMetadata metadata = files.readMetadata();
            if (!store.file().exists() && !files.hasLog()) {
                cleanup.dismiss(name);
            }
            Optional<SourceClaim> present = store.currentClaim(metadata.logId());
            files.writeMetadata(new StoreMetadata(metadata.logId(), true, metadata.deleted()));
            reload(name);
            List<String> warnings = new ArrayList<>();
            if (!metadata.deleted() && !metadata.logId().isEmpty()) {
                warnings.addAll(abandonSources(files, metadata.logId(), present));
            }
            files.writeMetadata(new StoreMetadata(metadata.logId(), true, true));
            etc.delete(files.configFile());
            reload(name);
            warnings.addAll(cleanup.releaseNow(metadata.logId()));
            if (purge || !files.hasLog()) {
                store.close();
                try {
                    storage.filter(open -> files.hasLog()).ifPresent(open -> open.delete(files.logFolder()));
                    etc.delete(files.metadataFile());
                } finally {
                    reloadOrUnload(name);
                }
            }
            return warnings;
        });
    }

    @Override
    protected Set<String> storedNames() {
        Set<String> names = StoreFiles.namesIn(etc.path(), data);
        names.addAll(cleanup.stores());
        if (etc.membership().isClustered()) {
            // A deleted store has no settings file, and a new member has yet to get its log.
            names.addAll(StoreFiles.namesWithMetadataIn(etc.path()));
        }
        return names;
    }

    @Override
    protected boolean exists(String name) {
        return filesOf(name).readConfig().exists() || filesOf(name).hasLog();
    }

    @Override
    protected Store newInstance(String name) {
        return new Store(
                filesOf(name),
                placeholders,
                catalogue,
                this::services,
                () -> Stream.concat(misnamedFileWarning(name).stream(), cleanup.warningsOf(name).stream())
                        .toList());
    }

    @Override
    protected void prepareWrite(String name, Map<String, String> settings) {
        String scheme = configOf(settings).source().scheme();
        if (services.reader(scheme).isEmpty() && catalogue.featureFor(scheme).isEmpty()) {
            throw CisternException.invalid(
                    "No reader for " + scheme + ":// is known", "Correct url; cdc:readers lists the schemes");
        }
        // A new store must not inherit the log id of an earlier store of the same name.
        if (!exists(name)) {
            etc.delete(filesOf(name).metadataFile());
        }
    }

    @Override
    protected void checkChangeable(String name) {
        if (filesOf(name).readMetadata().deleted()) {
            throw CisternException.conflict(
                    "The store " + name + " is deleted, and only its log is left",
                    "Purge it before using its name again");
        }
    }

    @Override
    protected void afterChange(String name) {
        listener.accept(Optional.of(name));
    }

    /** Hands the objects that a log has created in its sources to the cleanup. Returns a warning if it cannot. */
    private List<String> abandonSources(StoreFiles files, String logId, Optional<SourceClaim> present) {
        // A store whose files were copied from another store has that store's log id, and must not drop its slot.
        for (Store other : instances()) {
            StoreMetadata metadata = other.files().readMetadata();
            if (!other.files().equals(files)
                    && metadata.logId().equals(logId)
                    && !metadata.deleted()
                    && other.files().hasLog()) {
                return List.of("Nothing was dropped in the source, since the store "
                        + other.files().name() + " has the same log id and uses it.");
            }
        }
        List<SourceClaim> claims = SourceClaim.allIn(etc.path()).stream()
                .filter(claim -> claim.logId().equals(logId) && !claim.abandoned())
                .map(claim -> present.filter(newer -> newer.file().equals(claim.file()))
                        .map(claim::withLoginOf)
                        .orElse(claim))
                .toList();
        if (claims.isEmpty() && (present.isEmpty() || !files.hasLog())) {
            return List.of("The store's settings or its log are missing, so nothing was dropped in the source."
                    + " Unless another store uses it, drop by hand what the reader's manual says that the log " + logId
                    + " has created there.");
        }
        // A store that has never run has created nothing without a claim, and a slot of the name that it was given is
        // another's.
        if (claims.isEmpty()
                && get(files.name())
                        .openLog()
                        .filter(log -> log.position().isEmpty())
                        .isPresent()) {
            return List.of();
        }
        cleanup.add(claims.isEmpty() ? List.of(present.orElseThrow()) : claims);
        return List.of();
    }

    private StoreConfig configOf(Map<String, String> settings) {
        return StoreConfig.of(settings, placeholders, services);
    }

    private StoreFiles filesOf(String name) {
        return new StoreFiles(etc, data, name);
    }
}
