package dev.cistern.runtime.store;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.SourceCheck;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.api.storage.Repair;
import dev.cistern.runtime.config.ConfigFile;
import dev.cistern.runtime.config.Edits;
import dev.cistern.runtime.config.EtcFiles;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.config.StoreConfig;
import dev.cistern.runtime.config.StoreFiles;
import dev.cistern.runtime.config.StoreFiles.Memo;
import dev.cistern.runtime.supervise.Missing;
import dev.cistern.runtime.supervise.PluginCatalogue;
import dev.cistern.runtime.supervise.Services;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** All stores of an installation. Changes happen one at a time under this monitor; looking takes no lock. */
public final class Stores implements AutoCloseable {
    private final Path etc;
    private final Path data;
    private final Placeholders placeholders;
    private final PluginCatalogue catalogue;
    private final NavigableMap<String, Store> byName = new ConcurrentSkipListMap<>();
    private final Edits edits = new Edits();

    private volatile Services services = Services.NONE;
    private Runnable listener = () -> {};
    private boolean closed;

    public Stores(Path etc, Path data, Placeholders placeholders, PluginCatalogue catalogue) {
        this.etc = etc;
        this.data = data;
        this.placeholders = placeholders;
        this.catalogue = catalogue;
    }

    public Services services() {
        return services;
    }

    public Collection<Store> all() {
        return byName.values();
    }

    /** Runs under this monitor whenever a service or a store's log may have changed. */
    public synchronized void onChange(Runnable action) {
        listener = action;
    }

    public Optional<Store> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    public Store get(String name) {
        Store store = byName.get(name);
        if (store == null) {
            throw CisternException.notFound("There is no store named " + name, "List the stores, or create it");
        }
        return store;
    }

    /** Adds or removes a service. When this returns, nothing uses a service that has left. */
    public synchronized void rewire(UnaryOperator<Services> change) {
        services = change.apply(services);
        all().forEach(store -> store.reconcile(store.file(), services));
        listener.run();
    }

    /** Takes every store's files as they are. */
    public synchronized void load() {
        StoreFiles.namesIn(etc, data).forEach(this::reload);
    }

    /** Follows what people have done to the files. Call it at intervals. */
    public synchronized void watch() {
        if (closed) {
            return;
        }
        Set<String> present = StoreFiles.namesIn(etc, data);
        Set<String> names = new TreeSet<>(present);
        names.addAll(byName.keySet());
        edits.keepOnly(names);
        for (String name : names) {
            Store store = byName.get(name);
            ConfigFile file = filesOf(name).readConfig();
            boolean edited = store == null || !file.equals(store.file());
            if (edited && edits.hasSettled(name, file)) {
                reconcile(name, file);
            } else if (store != null && !edited) {
                edits.forget(name);
                if (!present.contains(name)) {
                    forget(name);
                } else if (store.shouldRetryLog()) {
                    reconcile(name, file);
                }
            }
        }
    }

    /**
     * Checks and writes settings, and applies them.
     *
     * @param replace whether keys that are not given go back to their defaults
     * @return whether the store is new
     */
    public synchronized boolean configure(String name, Map<String, String> given, boolean replace) {
        EtcFiles.checkName(name, "store");
        StoreFiles files = filesOf(name);
        ConfigFile old = files.readConfig();
        boolean isNew = !old.exists() && !files.hasLog();
        if (!isNew) {
            refuseIfDeleted(files);
        }
        if (!replace && old.fault() != null) {
            throw CisternException.conflict(old.fault(), "Or replace all of the store's settings");
        }
        Map<String, String> settings = Secrets.changed(old.settings(), given, replace);
        String scheme = StoreConfig.of(settings, placeholders, services::reader, services.first(FilterEngine.class))
                .source()
                .scheme();
        if (services.reader(scheme).isEmpty() && catalogue.featureFor(scheme).isEmpty()) {
            throw CisternException.invalid(
                    "No reader for " + scheme + ":// is known", "Correct url; cdc:readers lists the schemes");
        }
        if (isNew) {
            EtcFiles.delete(files.memoFile());
        }
        files.writeConfig(settings);
        reload(name);
        return isNew;
    }

    /** Waits for the source without holding the monitor. */
    public SourceCheck check(@Nullable String name, Map<String, String> given) {
        StoreFiles files = name == null ? null : get(name).files();
        Map<String, String> settings =
                Secrets.changed(files == null ? Map.of() : files.readConfig().settings(), given, false);
        Services present = services;
        StoreConfig config = StoreConfig.of(settings, placeholders, present::reader, present.first(FilterEngine.class));
        return SourceChecks.run(config, files == null ? "" : files.readMemo().logId(), present, catalogue);
    }

    public synchronized void create(String name, Map<String, String> settings) {
        EtcFiles.checkName(name, "store");
        StoreFiles files = filesOf(name);
        if (files.readConfig().exists() || files.hasLog()) {
            refuseIfDeleted(files);
            throw CisternException.conflict(
                    "There is already a store named " + name, "Change its settings, or choose another name");
        }
        configure(name, settings, true);
    }

    public synchronized void setStopped(String name, boolean stopped) {
        Store store = get(name);
        StoreFiles files = store.files();
        if (!stopped) {
            refuseIfDeleted(files);
            store.forgetFault();
        }
        Memo memo = files.readMemo();
        if (memo.stopped() != stopped) {
            files.writeMemo(new Memo(memo.logId(), stopped, memo.deleted()));
        }
        reload(name);
    }

    /** Waits for the source without holding the monitor. */
    public void reposition(String name, String target) {
        Reposition order = new Reposition(target);
        boolean wasStopped;
        synchronized (this) {
            Store store = get(name);
            refuseIfDeleted(store.files());
            wasStopped = store.files().readMemo().stopped();
            store.reposition(order, services);
            setStopped(name, false);
            store.refuseWaitingOrder();
        }
        try {
            order.await();
        } catch (CisternException e) {
            if (wasStopped) {
                setStopped(name, true);
            }
            throw e;
        }
    }

    /** Reads the whole log without holding the monitor. */
    public Repair repair(String name, boolean restored) {
        Store store;
        LogRepair repair;
        synchronized (this) {
            store = get(name);
            repair = store.beginRepair(services.first(LogStorage.class).orElseThrow(Missing::storage));
        }
        try {
            return repair.run(restored);
        } finally {
            synchronized (this) {
                store.endRepair();
                reload(name);
            }
        }
    }

    /** Returns what is left to do by hand in the source. */
    public synchronized List<String> delete(String name, boolean purge) {
        Store store = get(name);
        store.refuseDuringRepair();
        StoreFiles files = store.files();
        Optional<LogStorage> storage = services.first(LogStorage.class);
        if (purge && storage.isEmpty()) {
            throw Missing.storage();
        }
        Memo memo = files.readMemo();
        Optional<StoreConfig> config = store.config();
        files.writeMemo(new Memo(memo.logId(), true, true));
        EtcFiles.delete(files.configFile());
        reload(name);
        List<String> leftToDo = memo.deleted() || memo.logId().isEmpty() ? List.of() : release(config, memo.logId());
        if (purge || !files.hasLog()) {
            store.close();
            try {
                storage.filter(present -> files.hasLog()).ifPresent(present -> present.delete(files.logFolder()));
            } catch (CisternException e) {
                reload(name);
                throw e;
            }
            EtcFiles.delete(files.memoFile());
            forget(name);
        }
        return leftToDo;
    }

    @Override
    public synchronized void close() {
        closed = true;
        List.copyOf(byName.keySet()).forEach(this::forget);
    }

    private List<String> release(Optional<StoreConfig> config, String logId) {
        Optional<ReaderProvider> reader =
                config.flatMap(last -> services.reader(last.source().scheme()));
        if (reader.isEmpty()) {
            return List.of("The store's settings or its reader are missing, so nothing was dropped in the source."
                    + " Drop by hand what the reader's manual says that the log " + logId + " has made there.");
        }
        try {
            reader.get().release(config.orElseThrow().source(), logId);
            return List.of();
        } catch (CisternException e) {
            return List.of(requireNonNull(e.getMessage()));
        }
    }

    private void reload(String name) {
        reconcile(name, filesOf(name).readConfig());
    }

    private void reconcile(String name, ConfigFile file) {
        if (closed) {
            throw CisternException.retry("Cistern is shutting down", "Try again once it is back");
        }
        edits.forget(name);
        byName.computeIfAbsent(name, unused -> new Store(filesOf(name), placeholders, catalogue))
                .reconcile(file, services);
        listener.run();
    }

    private void forget(String name) {
        get(name).close();
        byName.remove(name);
        listener.run();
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
