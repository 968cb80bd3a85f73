package dev.cistern.runtime.store;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.SourceCheck;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.api.storage.RepairResult;
import dev.cistern.runtime.capture.RepositionRequest;
import dev.cistern.runtime.config.ConfigFile;
import dev.cistern.runtime.config.EditDebouncer;
import dev.cistern.runtime.config.EtcFiles;
import dev.cistern.runtime.config.MisnamedFiles;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.config.SourceClaim;
import dev.cistern.runtime.config.StoreConfig;
import dev.cistern.runtime.config.StoreFiles;
import dev.cistern.runtime.config.StoreFiles.StoreMetadata;
import dev.cistern.runtime.lifecycle.MissingBundleErrors;
import dev.cistern.runtime.lifecycle.NameLocks;
import dev.cistern.runtime.lifecycle.PluginCatalogue;
import dev.cistern.runtime.lifecycle.ServiceSet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All stores of an installation. Changes of one store happen one at a time under the lock of its name, so a silent source delays
 * no other store. Looking takes no lock.
 */
public final class Stores implements AutoCloseable {
    private final Path etc;
    private final Path data;
    private final Placeholders placeholders;
    private final PluginCatalogue catalogue;
    private final SourceCleanup leftovers;
    private final MisnamedFiles misnamed;
    private final NavigableMap<String, Store> byName = new ConcurrentSkipListMap<>();
    private final NameLocks locks = new NameLocks();
    private final EditDebouncer edits = new EditDebouncer();
    private volatile ServiceSet services = ServiceSet.NONE;
    private volatile Consumer<Optional<String>> listener = store -> {};
    private volatile boolean closed;

    public Stores(Path etc, Path data, Placeholders placeholders, PluginCatalogue catalogue) {
        this.etc = etc;
        this.data = data;
        this.placeholders = placeholders;
        this.catalogue = catalogue;
        leftovers = new SourceCleanup(etc, placeholders, () -> services);
        misnamed = new MisnamedFiles(etc, "store");
    }

    public ServiceSet services() {
        return services;
    }

    public Collection<Store> all() {
        return byName.values();
    }

    /** The listener is given a store whose log may have changed, under that store's lock, or nothing when a service has. */
    public void onChange(Consumer<Optional<String>> action) {
        listener = action;
    }

    public Optional<Store> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    public Store get(String name) {
        return find(name)
                .orElseThrow(() ->
                        CisternException.notFound("There is no store named " + name, "List the stores, or create it"));
    }

    /** Adds or removes a service. When this returns, no store or sink uses a service that has left. */
    public synchronized void rewire(UnaryOperator<ServiceSet> change) {
        services = change.apply(services);
        byName.keySet()
                .forEach(name ->
                        locks.run(name, () -> find(name).ifPresent(store -> store.reconcile(store.file(), services))));
        listener.accept(Optional.empty());
    }

    /** Takes every store's files as they are. */
    public void load() {
        leftovers.load();
        namesOnDisk().forEach(name -> locks.run(name, () -> reload(name)));
    }

    /** Follows what people have done to the files. Call it at intervals. What may wait for a source runs on the workers. */
    public void watch(Executor workers) {
        Set<String> present = namesOnDisk();
        Set<String> names = new TreeSet<>(present);
        names.addAll(byName.keySet());
        edits.keepOnly(names);
        for (String name : names) {
            if (!locks.isBusy(name) && needsReload(name, present.contains(name))) {
                workers.execute(() -> locks.run(name, () -> reloadOrForget(name)));
            }
        }
        all().forEach(store -> store.probeSource(workers, services));
        leftovers.retry(workers, locks::isBusy);
    }

    /**
     * Checks and writes settings, and applies them.
     *
     * @param replace whether keys that are not given go back to their defaults
     * @param version that of the settings on which the change is based; null to skip that check
     * @return whether the store is new
     */
    public boolean configure(String name, Map<String, String> given, boolean replace, @Nullable String version) {
        EtcFiles.checkName(name, "store");
        return locks.call(name, () -> {
            StoreFiles files = filesOf(name);
            ConfigFile old = files.readConfig();
            old.requireVersion(version, "the store " + name);
            boolean isNew = !old.exists() && !files.hasLog();
            if (!isNew) {
                refuseIfDeleted(files);
            }
            if (!replace && old.fault() != null) {
                throw CisternException.conflict(old.fault(), "Or replace all of the store's settings");
            }
            Map<String, String> settings = Secrets.changed(old.settings(), given, replace);
            String scheme = configOf(settings).source().scheme();
            if (services.reader(scheme).isEmpty()
                    && catalogue.featureFor(scheme).isEmpty()) {
                throw CisternException.invalid(
                        "No reader for " + scheme + ":// is known", "Correct url; cdc:readers lists the schemes");
            }
            if (isNew) {
                EtcFiles.delete(files.memoFile());
            }
            files.writeConfig(settings);
            reload(name);
            return isNew;
        });
    }

    /** Waits for the source without holding a lock. */
    public SourceCheck check(@Nullable String name, Map<String, String> given) {
        Optional<Store> store = Optional.ofNullable(name).map(this::get);
        Map<String, String> written =
                store.map(known -> known.files().readConfig().settings()).orElse(Map.of());
        return SourceChecks.run(
                configOf(Secrets.changed(written, given, false)),
                store.map(known -> known.files().readMemo().logId()).orElse(""),
                prefix -> store.flatMap(Store::openLog)
                        .<Map<String, byte[]>>map(log -> log.state(prefix))
                        .orElse(Map.of()),
                services,
                catalogue);
    }

    public void create(String name, Map<String, String> settings) {
        EtcFiles.checkName(name, "store");
        locks.run(name, () -> {
            StoreFiles files = filesOf(name);
            if (files.readConfig().exists() || files.hasLog()) {
                refuseIfDeleted(files);
                throw CisternException.conflict(
                        "There is already a store named " + name, "Change its settings, or choose another name");
            }
            configure(name, settings, true, null);
        });
    }

    public void setStopped(String name, boolean stopped) {
        locks.run(name, () -> {
            Store store = get(name);
            StoreFiles files = store.files();
            if (!stopped) {
                refuseIfDeleted(files);
                store.forgetFault();
            }
            StoreMetadata memo = files.readMemo();
            if (memo.stopped() != stopped) {
                files.writeMemo(new StoreMetadata(memo.logId(), stopped, memo.deleted()));
            }
            reload(name);
        });
    }

    /** Waits for the source without holding a lock. */
    public void reposition(String name, String target) {
        RepositionRequest order = new RepositionRequest(target);
        boolean wasStopped = locks.call(name, () -> {
            Store store = get(name);
            refuseIfDeleted(store.files());
            boolean stopped = store.files().readMemo().stopped();
            store.reposition(order, services);
            setStopped(name, false);
            store.refuseWaitingOrder();
            return stopped;
        });
        try {
            order.await();
        } catch (CisternException e) {
            if (wasStopped) {
                setStopped(name, true);
            }
            throw e;
        }
    }

    /** Reads the whole log without holding a lock. */
    public RepairResult repair(String name, boolean restored) {
        Store store = get(name);
        LogRepair repair = locks.call(
                name,
                () -> store.beginRepair(services.first(LogStorage.class).orElseThrow(MissingBundleErrors::storage)));
        try {
            return repair.run(restored);
        } finally {
            locks.run(name, () -> {
                store.endRepair();
                reload(name);
            });
        }
    }

    /** Returns a sentence on each thing that is left in the source. */
    public List<String> delete(String name, boolean purge) {
        return locks.call(name, () -> {
            Store store = get(name);
            store.refuseDuringRepair();
            StoreFiles files = store.files();
            Optional<LogStorage> storage = services.first(LogStorage.class);
            if (purge && storage.isEmpty()) {
                throw MissingBundleErrors.storage();
            }
            StoreMetadata memo = files.readMemo();
            if (!store.file().exists() && !files.hasLog()) {
                leftovers.dismiss(name);
            }
            Optional<SourceClaim> present = store.presentClaim(memo.logId());
            files.writeMemo(new StoreMetadata(memo.logId(), true, memo.deleted()));
            reload(name);
            List<String> left = new ArrayList<>(
                    memo.deleted() || memo.logId().isEmpty()
                            ? List.of()
                            : abandonSources(files, memo.logId(), present));
            files.writeMemo(new StoreMetadata(memo.logId(), true, true));
            EtcFiles.delete(files.configFile());
            reload(name);
            left.addAll(leftovers.releaseNow(memo.logId()));
            if (purge || !files.hasLog()) {
                store.close();
                try {
                    storage.filter(open -> files.hasLog()).ifPresent(open -> open.delete(files.logFolder()));
                    EtcFiles.delete(files.memoFile());
                } finally {
                    reloadOrForget(name);
                }
            }
            return left;
        });
    }

    @Override
    public void close() {
        closed = true;
        byName.keySet().forEach(name -> locks.run(name, () -> forget(name)));
    }

    /** Hands what a log has made in its sources to the leftovers, or else says why not. */
    private List<String> abandonSources(StoreFiles files, String logId, Optional<SourceClaim> present) {
        // Files that were copied from another store name that store's log, whose slot must stay.
        for (Store other : all()) {
            StoreMetadata memo = other.files().readMemo();
            if (!other.files().equals(files)
                    && memo.logId().equals(logId)
                    && !memo.deleted()
                    && other.files().hasLog()) {
                return List.of("Nothing was dropped in the source, since the store "
                        + other.files().name() + " has the same log id and uses it.");
            }
        }
        List<SourceClaim> claims = SourceClaim.allIn(etc).stream()
                .filter(claim -> claim.logId().equals(logId) && !claim.abandoned())
                .map(claim -> present.filter(newer -> newer.file().equals(claim.file()))
                        .orElse(claim))
                .toList();
        if (claims.isEmpty() && (present.isEmpty() || !files.hasLog())) {
            return List.of("The store's settings or its log are missing, so nothing was dropped in the source."
                    + " Unless another store uses it, drop by hand what the reader's manual says that the log " + logId
                    + " has made there.");
        }
        leftovers.add(claims.isEmpty() ? List.of(present.orElseThrow()) : claims);
        return List.of();
    }

    private Set<String> namesOnDisk() {
        Set<String> names = StoreFiles.namesIn(etc, data);
        names.addAll(misnamed.refresh());
        names.addAll(leftovers.stores());
        return names;
    }

    private boolean needsReload(String name, boolean isOnDisk) {
        Store store = byName.get(name);
        ConfigFile file = filesOf(name).readConfig();
        if (store == null || !file.equals(store.file())) {
            return edits.hasSettled(name, file);
        }
        edits.forget(name);
        return !isOnDisk || store.shouldRetry();
    }

    private void reloadOrForget(String name) {
        if (closed || !namesOnDisk().contains(name)) {
            forget(name);
        } else {
            reload(name);
        }
    }

    private void reload(String name) {
        if (closed) {
            throw CisternException.retry("Cistern is shutting down", "Try again once it is back");
        }
        edits.forget(name);
        StoreFiles files = filesOf(name);
        Store store = byName.computeIfAbsent(
                name, unused -> new Store(files, placeholders, catalogue, () -> noticesOf(name)));
        store.reconcile(files.readConfig(), services);
        listener.accept(Optional.of(name));
        if (closed) {
            forget(name);
        }
    }

    private void forget(String name) {
        find(name).ifPresent(Store::close);
        byName.remove(name);
        listener.accept(Optional.of(name));
    }

    private List<String> noticesOf(String name) {
        return Stream.concat(misnamed.noticeFor(name).stream(), leftovers.warningsOf(name).stream())
                .toList();
    }

    private StoreConfig configOf(Map<String, String> settings) {
        return StoreConfig.of(settings, placeholders, services::reader, services.first(FilterEngine.class));
    }

    private StoreFiles filesOf(String name) {
        return new StoreFiles(etc, data, name);
    }

    private static void refuseIfDeleted(StoreFiles files) {
        if (files.readMemo().deleted()) {
            throw CisternException.conflict(
                    "The store " + files.name() + " is deleted, and only its log is left",
                    "Purge it before using its name again");
        }
    }
}
