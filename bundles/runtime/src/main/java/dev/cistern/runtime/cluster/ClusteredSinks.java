package dev.cistern.runtime.cluster;

import static dev.cistern.runtime.cluster.ClusteredAdministration.returningNothing;

import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.admin.SinkCheck;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.runtime.config.ConfigText;
import dev.cistern.runtime.config.SinkConfig;
import dev.cistern.runtime.sink.Sinks;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes each request for a sink to the member that leads the sink's store, since the sink runs there. Thread-safe. */
record ClusteredSinks(Router router, Sinks own) implements SinkAdministration {
    @Override
    public List<PluginStatus> kinds() {
        return own.kinds();
    }

    @Override
    public SinkCheck check(String sink, Map<String, String> settings) {
        return router.preferLeader(
                storeOf(sink, settings), admin -> admin.sinks().check(sink, settings));
    }

    @Override
    public List<SinkStatus> list() {
        return router.merged(admin -> admin.sinks().list(), SinkStatus::name, status -> own.storeOf(status.name()));
    }

    @Override
    public SinkStatus status(String sink) {
        return router.preferLeader(
                storeOf(sink, Map.of()), admin -> admin.sinks().status(sink));
    }

    @Override
    public void create(String sink, Map<String, String> settings) {
        router.change(
                storeOf(sink, settings), returningNothing(admin -> admin.sinks().create(sink, settings)));
    }

    @Override
    public boolean createOrReplace(String sink, Map<String, String> settings, @Nullable String version) {
        return router.change(storeOf(sink, settings), admin -> admin.sinks().createOrReplace(sink, settings, version));
    }

    @Override
    public void update(String sink, Map<String, String> changes, @Nullable String version) {
        router.change(
                storeOf(sink, Map.of()), returningNothing(admin -> admin.sinks().update(sink, changes, version)));
    }

    @Override
    public void start(String sink) {
        router.change(
                storeOf(sink, Map.of()), returningNothing(admin -> admin.sinks().start(sink)));
    }

    @Override
    public void stop(String sink) {
        router.change(
                storeOf(sink, Map.of()), returningNothing(admin -> admin.sinks().stop(sink)));
    }

    @Override
    public long seek(String sink, String target) {
        return router.onLeader(storeOf(sink, Map.of()), admin -> admin.sinks().seek(sink, target));
    }

    @Override
    public void compare(String sink, String include, boolean repair) {
        router.onLeader(
                storeOf(sink, Map.of()), returningNothing(admin -> admin.sinks().compare(sink, include, repair)));
    }

    @Override
    public void cancelComparison(String sink) {
        router.onLeader(
                storeOf(sink, Map.of()), returningNothing(admin -> admin.sinks().cancelComparison(sink)));
    }

    @Override
    public void delete(String sink) {
        router.change(
                storeOf(sink, Map.of()), returningNothing(admin -> admin.sinks().delete(sink)));
    }

    /** The store of an existing sink, or else the one in the given settings. Empty if there is neither, which no member leads. */
    private String storeOf(String sink, Map<String, String> settings) {
        router.here();
        return own.storeOf(sink)
                .orElseGet(() -> ConfigText.normalize(settings).getOrDefault(SinkConfig.STORE.key(), ""));
    }
}
