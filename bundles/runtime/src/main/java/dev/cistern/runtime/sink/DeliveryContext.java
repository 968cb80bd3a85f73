package dev.cistern.runtime.sink;

import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.format.MessageRenderer;
import dev.cistern.api.format.RecordOrigin;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.TableId;
import dev.cistern.api.sink.NameReuse;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.config.SinkConfig;
import dev.cistern.runtime.services.MissingBundleErrors;
import dev.cistern.runtime.state.SourceKindState;
import dev.cistern.runtime.store.Store;
import dev.cistern.runtime.store.Stores;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a sink's writer can ask of the runtime. Only the sink's thread uses it. */
final class DeliveryContext implements SinkContext {
    private final DeliveryDependencies dependencies;
    private final SinkConfig config;
    private final ChangeLog log;
    private final SinkProgress progress;
    private final Stores stores;

    /** The log's record that the writer is being given. */
    private @Nullable LogRecord current;

    private @Nullable InitialLoad load;

    DeliveryContext(DeliveryDependencies dependencies, SinkProgress progress, Stores stores) {
        this.dependencies = dependencies;
        this.progress = progress;
        this.stores = stores;
        config = dependencies.config();
        log = dependencies.log();
    }

    /** Gives a record of the log to the writer. Its requests for rows go to the given load. */
    void write(LogRecord record, SinkWriter writer, InitialLoad rows) {
        current = record;
        load = rows;
        try {
            writer.write(record);
        } finally {
            current = null;
        }
        rows.observe(record);
    }

    Predicate<TableId> matcherOf(FilterRules rules) {
        return rules.includesEverything()
                ? table -> true
                : stores.services()
                        .first(FilterEngine.class)
                        .orElseThrow(MissingBundleErrors::filter)
                        .compile(rules)::includes;
    }

    @Override
    public Optional<InetSocketAddress> sourceAddress(int defaultPort) {
        return store().flatMap(Store::source)
                .filter(server -> !server.host().isEmpty())
                .map(server -> new InetSocketAddress(server.host(), server.port() < 0 ? defaultPort : server.port()));
    }

    @Override
    public Optional<String> sourceIdentity() {
        return SourceKindState.serverOf(log);
    }

    @Override
    public boolean captures(TableId table) {
        FilterEngine engine = stores.services().first(FilterEngine.class).orElseThrow(MissingBundleErrors::filter);
        return store().filter(store -> store.captures(table, engine)).isPresent();
    }

    @Override
    public String logId() {
        return log.id();
    }

    @Override
    public void requestRows(TableId table) {
        if (current != null && load != null) {
            load.request(table, current);
        }
    }

    @Override
    public boolean canRepair() {
        return dependencies.provider().keepsCopy()
                && store().filter(Store::mayHaveSnapshots).isPresent();
    }

    /** While kept rows are delivered, no record of the log is being written, and those rows are the repair. */
    @Override
    public void requestRepair(TableId table) {
        if (current != null && load != null && canRepair()) {
            load.repair(table);
        }
    }

    @Override
    public NameReuse nextUseOf(TableId name) {
        return current == null ? NameReuse.NONE : TableSwaps.nextUseOf(name, log.cursorAt(current.offset() + 1));
    }

    @Override
    public boolean delivers(TableId table) {
        return captures(table) && matcherOf(config.rules()).test(table);
    }

    @Override
    public MessageRenderer newMessageRenderer() {
        return dependencies.format().newMessageRenderer(origin());
    }

    @Override
    public RecordRenderer newRenderer() {
        return dependencies.format().newRenderer(origin());
    }

    @Override
    public void reportRetry(@Nullable String reason) {
        progress.setRetryReason(reason);
    }

    @Override
    public void warn(String topic, @Nullable String text) {
        progress.warn(topic, text);
    }

    private Optional<Store> store() {
        return stores.find(config.store());
    }

    private RecordOrigin origin() {
        return SourceKindState.originOf(config.target().topicPrefix(), log);
    }
}
