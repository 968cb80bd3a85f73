package dev.cistern.runtime.sink;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.api.sink.SinkProvider;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.config.ConfigFile;
import dev.cistern.runtime.config.EditDebouncer;
import dev.cistern.runtime.config.EtcFiles;
import dev.cistern.runtime.config.MisnamedFiles;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.config.SinkConfig;
import dev.cistern.runtime.config.SinkFiles;
import dev.cistern.runtime.consumer.RecordStreams;
import dev.cistern.runtime.lifecycle.MissingBundleErrors;
import dev.cistern.runtime.lifecycle.NameLocks;
import dev.cistern.runtime.lifecycle.PluginCatalogue;
import dev.cistern.runtime.lifecycle.ServiceSet;
import dev.cistern.runtime.store.Store;
import dev.cistern.runtime.store.Stores;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * All sinks of an installation. Changes of one sink happen one at a time under the lock of its name. That may be taken while a store's lock is
 * held, but never the other way round.
 */
public final class Sinks implements SinkAdministration, AutoCloseable {
    private final Stores stores;
    private final Path etc;
    private final Placeholders placeholders;
    private final PluginCatalogue catalogue;
    private final NavigableMap<String, Sink> byName = new ConcurrentSkipListMap<>();
    private final EditDebouncer edits = new EditDebouncer();
    private final NameLocks locks = new NameLocks();
    private final MisnamedFiles misnamed;
    private volatile boolean closed;

    private Sinks(Stores stores, Path etc, Placeholders placeholders, PluginCatalogue catalogue) {
        this.stores = stores;
        this.etc = etc;
        this.placeholders = placeholders;
        this.catalogue = catalogue;
        misnamed = new MisnamedFiles(etc, "sink");
    }

    /** They follow whatever happens to the stores and the services. */
    public static Sinks of(Stores stores, Path etc, Placeholders placeholders, PluginCatalogue catalogue) {
        Sinks sinks = new Sinks(stores, etc, placeholders, catalogue);
        stores.onChange(sinks::rewire);
        return sinks;
    }

    /** Takes every sink's files as they are. */
    public void load() {
        namesOnDisk().forEach(name -> locks.run(name, () -> reload(name)));
    }

    /** Follows what people have done to the files, and deletes nothing. Call it at intervals. What may wait runs on the workers. */
    public void watch(Executor workers) {
        Set<String> present = namesOnDisk();
        Set<String> names = new TreeSet<>(present);
        names.addAll(byName.keySet());
        edits.keepOnly(names);
        for (String name : names) {
            if (!locks.isBusy(name) && needsReload(name, present.contains(name))) {
                workers.execute(() -> locks.run(name, () -> {
                    if (closed || !namesOnDisk().contains(name)) {
                        forget(name);
                    } else {
                        reload(name);
                    }
                }));
            }
        }
    }

    /** The sink that is this consumer of a store, if one is. */
    public Optional<String> behind(String store, String consumer) {
        return byName.values().stream()
                .filter(sink -> sink.files().consumerId().equals(consumer)
                        && sink.store().equals(Optional.of(store)))
                .map(sink -> sink.files().name())
                .findAny();
    }

    @Override
    public List<PluginStatus> kinds() {
        return catalogue.with(stores.services()
                .all(SinkProvider.class)
                .map(kind -> catalogue.running(
                        kind.name(),
                        kind.schemes(),
                        kind.description(),
                        kind.exampleUrl(),
                        SinkConfig.keysWith(kind.settings())))
                .toList());
    }

    @Override
    public List<SinkStatus> all() {
        return byName.values().stream().map(Sink::status).toList();
    }

    @Override
    public SinkStatus status(String name) {
        return get(name).status();
    }

    @Override
    public void create(String name, Map<String, String> settings) {
        locks.run(name, () -> {
            if (exists(name)) {
                throw CisternException.conflict(
                        "There is already a sink named " + name, "Change its settings, or choose another name");
            }
            configure(name, settings, true, null);
        });
    }

    @Override
    public boolean put(String name, Map<String, String> settings, @Nullable String version) {
        return locks.call(name, () -> {
            boolean isNew = !exists(name);
            configure(name, settings, true, version);
            return isNew;
        });
    }

    @Override
    public void update(String name, Map<String, String> changes, @Nullable String version) {
        locks.run(name, () -> {
            get(name);
            configure(name, changes, false, version);
        });
    }

    @Override
    public void start(String name) {
        setStopped(name, false);
    }

    @Override
    public void stop(String name) {
        setStopped(name, true);
    }

    @Override
    public long seek(String name, String place) {
        return locks.call(name, () -> {
            Sink sink = get(name);
            try {
                return sink.move(place);
            } finally {
                reload(name);
            }
        });
    }

    @Override
    public void delete(String name) {
        locks.run(name, () -> {
            Sink sink = get(name);
            sink.close();
            EtcFiles.delete(sink.files().configFile());
            sink.leaveAllBut(Optional.empty());
            EtcFiles.delete(sink.files().memoFile());
            byName.remove(name);
        });
    }

    @Override
    public void close() {
        closed = true;
        byName.keySet().forEach(name -> locks.run(name, () -> forget(name)));
    }

    /** Reconciles the sinks of one store, or with none all. */
    private void rewire(Optional<String> store) {
        byName.forEach((name, sink) -> {
            if (store.isEmpty() || store.equals(sink.store())) {
                locks.run(
                        name,
                        () -> Optional.ofNullable(byName.get(name)).ifPresent(same -> same.reconcile(same.file())));
            }
        });
    }

    private void setStopped(String name, boolean stopped) {
        locks.run(name, () -> {
            Sink sink = get(name);
            try {
                sink.setStopped(stopped);
            } finally {
                reload(name);
            }
        });
    }

    private void configure(String name, Map<String, String> given, boolean replace, @Nullable String version) {
        EtcFiles.checkName(name, "sink");
        SinkFiles files = new SinkFiles(etc, name);
        ConfigFile old = files.readConfig();
        old.requireVersion(version, "the sink " + name);
        if (!replace && old.fault() != null) {
            throw CisternException.conflict(old.fault(), "Or replace all of the sink's settings");
        }
        Map<String, String> settings = Secrets.changed(old.settings(), given, replace);
        ServiceSet services = stores.services();
        SinkConfig config = SinkConfig.of(name, settings, placeholders, services);
        services.format(config.format());
        if (services.sink(config.scheme()).isEmpty()
                && catalogue.featureFor(config.scheme()).isEmpty()) {
            throw MissingBundleErrors.sink(config.scheme(), catalogue).as(CisternException.Kind.INVALID);
        }
        Store store = stores.find(config.store())
                .orElseThrow(() -> CisternException.invalid(
                        "There is no store named " + config.store(), "Correct the setting store"));
        if (files.readMemo().logId().isEmpty()) {
            store.openLog().ifPresent(log -> checkStart(log, config.from()));
        }
        files.writeConfig(settings);
        reload(name);
    }

    private static void checkStart(ChangeLog log, String from) {
        try {
            log.read(RecordStreams.offsetOf(log, from));
        } catch (CisternException e) {
            throw e.at("The setting from");
        }
    }

    private Sink get(String name) {
        Sink sink = byName.get(name);
        if (sink == null) {
            throw CisternException.notFound("There is no sink named " + name, "List the sinks, or create it");
        }
        return sink;
    }

    private boolean exists(String name) {
        return SinkFiles.namesIn(etc).contains(name);
    }

    private Set<String> namesOnDisk() {
        Set<String> names = SinkFiles.namesIn(etc);
        names.addAll(misnamed.refresh());
        return names;
    }

    private boolean needsReload(String name, boolean isOnDisk) {
        Sink sink = byName.get(name);
        ConfigFile file = new SinkFiles(etc, name).readConfig();
        if (sink == null || !file.equals(sink.file())) {
            return edits.hasSettled(name, file);
        }
        edits.forget(name);
        return !isOnDisk || sink.shouldRetry();
    }

    private void reload(String name) {
        if (closed) {
            throw CisternException.retry("Cistern is shutting down", "Try again once it is back");
        }
        edits.forget(name);
        SinkFiles files = new SinkFiles(etc, name);
        byName.computeIfAbsent(
                        name,
                        unused -> new Sink(files, stores, placeholders, catalogue, () -> misnamed.noticeFor(name)))
                .reconcile(files.readConfig());
        if (closed) {
            forget(name);
        }
    }

    /** The sink stays a consumer of its store, so that its files can be put back without loss. */
    private void forget(String name) {
        Optional.ofNullable(byName.remove(name)).ifPresent(Sink::close);
    }
}
