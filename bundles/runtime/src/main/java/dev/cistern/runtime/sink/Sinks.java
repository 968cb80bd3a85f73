package dev.cistern.runtime.sink;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.api.sink.SinkProvider;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.config.ConfigFile;
import dev.cistern.runtime.config.Edits;
import dev.cistern.runtime.config.EtcFiles;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.config.SinkConfig;
import dev.cistern.runtime.config.SinkFiles;
import dev.cistern.runtime.read.Reads;
import dev.cistern.runtime.store.Store;
import dev.cistern.runtime.store.Stores;
import dev.cistern.runtime.supervise.Missing;
import dev.cistern.runtime.supervise.PluginCatalogue;
import dev.cistern.runtime.supervise.Services;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * All sinks of an installation. Changes happen one at a time under this monitor, which may be taken while that of the stores
 * is held but never the other way round.
 */
public final class Sinks implements SinkAdministration, AutoCloseable {
    private final Stores stores;
    private final Path etc;
    private final Placeholders placeholders;
    private final PluginCatalogue catalogue;
    private final NavigableMap<String, Sink> byName = new ConcurrentSkipListMap<>();
    private final Edits edits = new Edits();
    private boolean closed;

    private Sinks(Stores stores, Path etc, Placeholders placeholders, PluginCatalogue catalogue) {
        this.stores = stores;
        this.etc = etc;
        this.placeholders = placeholders;
        this.catalogue = catalogue;
    }

    /** They follow whatever happens to the stores and the services. */
    public static Sinks of(Stores stores, Path etc, Placeholders placeholders, PluginCatalogue catalogue) {
        Sinks sinks = new Sinks(stores, etc, placeholders, catalogue);
        stores.onChange(sinks::rewire);
        return sinks;
    }

    /** Takes every sink's files as they are. */
    public synchronized void load() {
        SinkFiles.namesIn(etc).forEach(this::reload);
    }

    /** Follows what people have done to the files. Call it at intervals. */
    public synchronized void watch() {
        Set<String> present = SinkFiles.namesIn(etc);
        Set<String> names = new TreeSet<>(present);
        names.addAll(byName.keySet());
        edits.keepOnly(names);
        for (String name : closed ? Set.<String>of() : names) {
            Sink sink = byName.get(name);
            ConfigFile file = new SinkFiles(etc, name).readConfig();
            if (sink != null && file.equals(sink.file())) {
                edits.forget(name);
                if (!present.contains(name)) {
                    delete(name);
                }
            } else if (edits.hasSettled(name, file)) {
                reconcile(name, file);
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
    public synchronized void create(String name, Map<String, String> settings) {
        if (byName.containsKey(name)) {
            throw CisternException.conflict(
                    "There is already a sink named " + name, "Change its settings, or choose another name");
        }
        configure(name, settings, true);
    }

    @Override
    public synchronized boolean put(String name, Map<String, String> settings) {
        boolean isNew = !byName.containsKey(name);
        configure(name, settings, true);
        return isNew;
    }

    @Override
    public synchronized void update(String name, Map<String, String> changes) {
        get(name);
        configure(name, changes, false);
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
    public synchronized long seek(String name, String place) {
        Sink sink = get(name);
        try {
            return sink.move(place);
        } finally {
            reload(name);
        }
    }

    @Override
    public synchronized void delete(String name) {
        Sink sink = get(name);
        sink.close();
        EtcFiles.delete(sink.files().configFile());
        sink.leaveAllBut(Optional.empty());
        EtcFiles.delete(sink.files().memoFile());
        byName.remove(name);
    }

    @Override
    public synchronized void close() {
        closed = true;
        byName.values().forEach(Sink::close);
        byName.clear();
    }

    private synchronized void rewire() {
        byName.values().forEach(sink -> sink.reconcile(sink.file()));
    }

    private synchronized void setStopped(String name, boolean stopped) {
        Sink sink = get(name);
        try {
            sink.setStopped(stopped);
        } finally {
            reload(name);
        }
    }

    private void configure(String name, Map<String, String> given, boolean replace) {
        EtcFiles.checkName(name, "sink");
        SinkFiles files = new SinkFiles(etc, name);
        ConfigFile old = files.readConfig();
        if (!replace && old.fault() != null) {
            throw CisternException.conflict(old.fault(), "Or replace all of the sink's settings");
        }
        Map<String, String> settings = Secrets.changed(old.settings(), given, replace);
        Services services = stores.services();
        SinkConfig config = SinkConfig.of(name, settings, placeholders, services);
        services.format(config.format());
        if (services.sink(config.scheme()).isEmpty()
                && catalogue.featureFor(config.scheme()).isEmpty()) {
            throw Missing.sink(config.scheme(), catalogue).as(CisternException.Kind.INVALID);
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
            log.read(Reads.offsetOf(log, from));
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

    private void reload(String name) {
        reconcile(name, new SinkFiles(etc, name).readConfig());
    }

    private void reconcile(String name, ConfigFile file) {
        if (closed) {
            throw CisternException.retry("Cistern is shutting down", "Try again once it is back");
        }
        edits.forget(name);
        byName.computeIfAbsent(name, unused -> new Sink(new SinkFiles(etc, name), stores, placeholders, catalogue))
                .reconcile(file);
    }
}
