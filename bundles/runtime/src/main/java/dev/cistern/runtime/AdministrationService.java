package dev.cistern.runtime;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.BackupResult;
import dev.cistern.api.admin.ClusterAdministration;
import dev.cistern.api.admin.ConsumerStatus;
import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.ReadRequest;
import dev.cistern.api.admin.RecordQuery;
import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.admin.RowsRequest;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.admin.SourceCheck;
import dev.cistern.api.admin.StoreStatus;
import dev.cistern.api.admin.TableCounts;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.RepairResult;
import dev.cistern.api.storage.TransactionSummary;
import dev.cistern.api.storage.VerificationResult;
import dev.cistern.api.transaction.OpenTransaction;
import dev.cistern.api.undo.UndoDialect;
import dev.cistern.runtime.backup.Backups;
import dev.cistern.runtime.capture.Primary;
import dev.cistern.runtime.cluster.Members;
import dev.cistern.runtime.commit.TableCounter;
import dev.cistern.runtime.config.StoreKeys;
import dev.cistern.runtime.consumer.ConsumerOffsets;
import dev.cistern.runtime.consumer.RecordStreams;
import dev.cistern.runtime.consumer.RowSelection;
import dev.cistern.runtime.consumer.RowStream;
import dev.cistern.runtime.rows.KeepPolicy;
import dev.cistern.runtime.search.Offsets;
import dev.cistern.runtime.services.MissingBundleErrors;
import dev.cistern.runtime.services.PluginCatalogue;
import dev.cistern.runtime.services.ServiceSet;
import dev.cistern.runtime.sink.Sinks;
import dev.cistern.runtime.store.Store;
import dev.cistern.runtime.store.Stores;
import dev.cistern.runtime.undo.UndoRequest;
import dev.cistern.runtime.undo.UndoScript;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Implements {@link Administration} by delegating to the stores and sinks. It needs no OSGi. Thread-safe. */
final class AdministrationService implements Administration {
    private final Stores stores;
    private final Sinks sinks;
    private final PluginCatalogue catalogue;
    private final Backups backups;

    AdministrationService(Stores stores, Sinks sinks, PluginCatalogue catalogue) {
        this.sinks = sinks;
        this.stores = stores;
        this.catalogue = catalogue;
        backups = new Backups(stores);
    }

    @Override
    public List<PluginStatus> readers() {
        return catalogue.withAvailable(
                stores.services().all(ReaderProvider.class).map(this::describe).toList());
    }

    @Override
    public SourceCheck checkSource(@Nullable String store, Map<String, String> settings) {
        return stores.check(store, settings);
    }

    @Override
    public List<StoreStatus> stores() {
        return stores.instances().stream().map(Store::status).toList();
    }

    @Override
    public StoreStatus status(String store) {
        return stores.get(store).status();
    }

    @Override
    public List<TableCounts> tableCounts(String store) {
        return TableCounter.of(log(store));
    }

    @Override
    public List<OpenTransaction> openTransactions(String store) {
        return stores.get(store).openTransactions();
    }

    @Override
    public void create(String store, Map<String, String> settings) {
        stores.create(store, settings);
    }

    @Override
    public boolean createOrReplace(String store, Map<String, String> settings, @Nullable String version) {
        return stores.createOrReplace(store, settings, version);
    }

    @Override
    public void update(String store, Map<String, String> changes, @Nullable String version) {
        stores.update(store, changes, version);
    }

    @Override
    public void start(String store) {
        stores.setStopped(store, false);
    }

    @Override
    public void stop(String store) {
        stores.setStopped(store, true);
    }

    @Override
    public void reposition(String store, String target) {
        stores.reposition(store, target.strip());
    }

    @Override
    public void requestSnapshot(String store, String include) {
        stores.get(store).snapshots().request(include.strip());
    }

    @Override
    public void cancelSnapshot(String store) {
        stores.get(store).snapshots().cancel();
    }

    @Override
    public VerificationResult verify(String store) {
        VerificationResult result = log(store).verify();
        stores.get(store).openRows().ifPresent(KeptRows::verify);
        return result;
    }

    @Override
    public RepairResult repair(String store, boolean restored) {
        return stores.repair(store, restored);
    }

    @Override
    public List<String> delete(String store, boolean purge) {
        return stores.delete(store, purge);
    }

    @Override
    public RecordStream read(String store, ReadRequest request) {
        return RecordStreams.open(store, log(store), request, stores.services());
    }

    @Override
    public RecordStream readRows(String store, RowsRequest request) throws InterruptedException {
        RecordStreams.checkLogId(log(store), request.logId());
        Store owner = stores.get(store);
        FilterEngine engine = stores.services().first(FilterEngine.class).orElseThrow(MissingBundleErrors::filter);
        Optional<TableFilter> keep = owner.config()
                .flatMap(config -> KeepPolicy.rulesOf(config.keep(), owner.log()))
                .map(engine::compile);
        return RowStream.open(
                store,
                owner.log(),
                owner.rows(),
                new RowSelection(engine.compile(request.tables()), keep, request.partial()),
                request,
                RecordStreams.formatOf(request.format(), stores.services()));
    }

    @Override
    public List<TransactionSummary> largestTransactions(String store, @Nullable String since, @Nullable String until) {
        RecordQuery range = new RecordQuery(null, since, until, FilterRules.EVERYTHING, null, null, null);
        ChangeLog log = log(store);
        return log.largestTransactions(Offsets.startOf(log, range), Offsets.endOf(log, range));
    }

    @Override
    public RecordStream undo(String store, RecordQuery query) {
        Store owner = stores.get(store);
        ServiceSet services = stores.services();
        Source source = owner.source()
                .orElseThrow(() -> CisternException.conflict(
                        "The store " + store + " has no valid settings, and an undo needs its source's catalogue",
                        "Restore its settings"));
        ReaderProvider reader = services.reader(source.scheme())
                .orElseThrow(() -> MissingBundleErrors.reader(source.scheme(), catalogue));
        Set<TableId> incomplete = owner.openRows().stream()
                .flatMap(rows -> rows.tables().stream())
                .filter(table -> table.state() != KeptTable.State.COMPLETE)
                .map(KeptTable::id)
                .collect(Collectors.toSet());
        FilterEngine engine = services.first(FilterEngine.class).orElseThrow(MissingBundleErrors::filter);
        TableFilter notExcluded =
                engine.compile(FilterRules.ofTables(null, query.tables().exclude()));
        UndoRequest request = new UndoRequest(
                query,
                engine.compile(query.tables()),
                notExcluded::includes,
                table -> owner.captures(table, engine),
                incomplete);
        try (UndoDialect dialect = reader.openUndo(Primary.find(reader, source).source())) {
            return UndoScript.plan(owner.log(), request, dialect);
        }
    }

    @Override
    public List<ConsumerStatus> consumers(String store) {
        return new ConsumerOffsets(log(store)).all();
    }

    @Override
    public long consumerOffset(String store, String consumer) {
        return new ConsumerOffsets(log(store)).offsetOf(consumer);
    }

    @Override
    public void putConsumerOffset(String store, String consumer, long offset, @Nullable String logId) {
        seek(store, consumer, Long.toString(offset), logId);
    }

    @Override
    public long seek(String store, String consumer, String position, @Nullable String logId) {
        Optional<String> sink = sinks.sinkOfConsumer(store, consumer);
        if (sink.isPresent()) {
            RecordStreams.checkLogId(log(store), logId);
            return sinks.seek(sink.get(), position);
        }
        return new ConsumerOffsets(log(store)).seek(consumer, position, logId);
    }

    @Override
    public void deleteConsumer(String store, String consumer) {
        if (sinks.sinkOfConsumer(store, consumer).isPresent()) {
            throw CisternException.conflict("The consumer " + consumer + " is a sink", "Delete the sink instead");
        }
        new ConsumerOffsets(log(store)).remove(consumer);
    }

    @Override
    public BackupResult backUp(String folder) {
        return backups.take(folder);
    }

    @Override
    public SinkAdministration sinks() {
        return sinks;
    }

    @Override
    public ClusterAdministration cluster() {
        return new Members(stores.etc().membership());
    }

    private ChangeLog log(String store) {
        return stores.get(store).log();
    }

    private PluginStatus describe(ReaderProvider reader) {
        return catalogue.describeRunning(
                reader.name(),
                reader.schemes(),
                reader.description(),
                reader.exampleUrl(),
                StoreKeys.with(reader.settings()));
    }
}
