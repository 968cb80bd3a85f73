package dev.cistern.runtime.sink;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.admin.SinkCheck;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.sink.SinkProvider;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.config.ConfigKind;
import dev.cistern.runtime.config.EtcFolder;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.config.SinkConfig;
import dev.cistern.runtime.config.SinkFiles;
import dev.cistern.runtime.lifecycle.Reconciler;
import dev.cistern.runtime.search.Offsets;
import dev.cistern.runtime.services.MissingBundleErrors;
import dev.cistern.runtime.services.PluginCatalogue;
import dev.cistern.runtime.services.ServiceSet;
import dev.cistern.runtime.store.Store;
import dev.cistern.runtime.store.Stores;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * All sinks of an installation. Thread-safe, as {@link Reconciler} is. A thread that holds a store's lock may take a
 * sink's lock, but never the other way round.
 */
public final class Sinks extends Reconciler<Sink> implements SinkAdministration {
    private final Stores stores;
    private final EtcFolder etc;
    private final Placeholders placeholders;
    private final PluginCatalogue catalogue;
    private final LongSupplier nanoClock;

    /** Creates the sinks, and subscribes them to changes of the stores and of the services. */
    public Sinks(Stores stores, Placeholders placeholders, PluginCatalogue catalogue, LongSupplier nanoClock) {
        super(ConfigKind.SINK, stores.etc());
        this.stores = stores;
        etc = stores.etc();
        this.placeholders = placeholders;
        this.catalogue = catalogue;
        this.nanoClock = nanoClock;
        stores.onChange(store -> reconcileWhere(sink -> store.isEmpty() || store.equals(sink.store())));
    }

    /** The name of the sink that owns a consumer id in a store. Empty for an ordinary consumer. */
    public Optional<String> sinkOfConsumer(String store, String consumer) {
        return instances().stream()
                .filter(sink -> sink.files().consumerId().equals(consumer)
                        && sink.store().equals(Optional.of(store)))
                .map(sink -> sink.files().name())
                .findAny();
    }

    /** The store that a sink reads. Empty if there is no such sink, or it has no valid settings. */
    public Optional<String> storeOf(String sink) {
        return find(sink)
                .flatMap(known -> known.store()
                        .or(() -> Optional.ofNullable(known.file().settings().get(SinkConfig.STORE.key()))));
    }

    /** Whether this machine has what each sink of a store needs. */
    public boolean canDeliverAll(String store) {
        return instances().stream()
                .filter(sink -> storeOf(sink.files().name()).equals(Optional.of(store)))
                .allMatch(Sink::canDeliver);
    }

    @Override
    public List<PluginStatus> kinds() {
        return catalogue.withAvailable(stores.services()
                .all(SinkProvider.class)
                .map(kind -> catalogue.describeRunning(
                        kind.name(),
                        kind.schemes(),
                        kind.description(),
                        kind.exampleUrl(),
                        SinkConfig.keysWith(kind.settings())))
                .toList());
    }

    @Override
    public SinkCheck check(String name, Map<String, String> given) {
        Map<String, String> written =
                find(name).map(sink -> sink.file().settings()).orElse(Map.of());
        if (written.isEmpty() && given.isEmpty()) {
            get(name);
        }
        SinkConfig config = SinkConfig.of(name, Secrets.merge(written, given), placeholders, stores.services());
        SinkProvider provider = stores.services()
                .sink(config.scheme())
                .orElseThrow(() -> MissingBundleErrors.sink(config.scheme(), catalogue));
        List<Prerequisite> prerequisites =
                provider.check(config.target(), stores.get(config.store()).log().id());
        return new SinkCheck(
                prerequisites.stream().noneMatch(found -> found.outcome() == Prerequisite.Outcome.FAILED),
                prerequisites);
    }

    @Override
    public List<SinkStatus> list() {
        return instances().stream().map(Sink::status).toList();
    }

    @Override
    public SinkStatus status(String name) {
        return get(name).status();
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
    public long seek(String name, String position) {
        return locks.call(name, () -> {
            Sink sink = get(name);
            try {
                return sink.seek(position);
            } finally {
                reload(name);
            }
        });
    }

    @Override
    public void compare(String name, String include, boolean repair) {
        locks.run(name, () -> get(name).compare(include, repair));
    }

    @Override
    public void cancelComparison(String name) {
        locks.run(name, () -> get(name).cancelComparison());
    }

    @Override
    public void delete(String name) {
        locks.run(name, () -> {
            Sink sink = get(name);
            ConfigKind.SINK.requireOwnFile(etc.path(), name);
            sink.close();
            etc.delete(sink.files().configFile());
            sink.removeConsumerExceptIn(Optional.empty());
            sink.files().deleteState();
            unload(name);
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

    @Override
    protected Set<String> storedNames() {
        return SinkFiles.namesIn(etc.path());
    }

    @Override
    protected boolean exists(String name) {
        return storedNames().contains(name);
    }

    @Override
    protected Sink newInstance(String name) {
        return new Sink(
                new SinkFiles(etc, name), stores, placeholders, catalogue, nanoClock, () -> misnamedFileWarning(name));
    }

    @Override
    protected void prepareWrite(String name, Map<String, String> settings) {
        ServiceSet services = stores.services();
        SinkConfig config = SinkConfig.of(name, settings, placeholders, services);
        services.format(config.format());
        if (services.sink(config.scheme()).isEmpty()
                && catalogue.featureFor(config.scheme()).isEmpty()) {
            throw MissingBundleErrors.sink(config.scheme(), catalogue).as(CisternException.Kind.INVALID);
        }
        Store store = stores.find(config.store())
                .orElseThrow(() -> CisternException.invalid(
                        "There is no store named " + config.store(), "Correct the sink's store setting"));
        if (new SinkFiles(etc, name).readMetadata().logId().isEmpty()) {
            store.openLog().ifPresent(log -> checkStart(log, config.from()));
        }
    }

    private static void checkStart(ChangeLog log, String from) {
        try {
            log.cursorAt(Offsets.of(log, from));
        } catch (CisternException e) {
            throw e.at("The setting from");
        }
    }
}
