package dev.cistern.runtime.cluster;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.BackupResult;
import dev.cistern.api.admin.ClusterAdministration;
import dev.cistern.api.admin.ConsumerStatus;
import dev.cistern.api.admin.KeptRowsStatus;
import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.ReadRequest;
import dev.cistern.api.admin.RecordQuery;
import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.admin.RowsRequest;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.admin.SourceCheck;
import dev.cistern.api.admin.StoreStatus;
import dev.cistern.api.admin.TableCounts;
import dev.cistern.api.cluster.Replica;
import dev.cistern.api.storage.RepairResult;
import dev.cistern.api.storage.TransactionSummary;
import dev.cistern.api.storage.VerificationResult;
import dev.cistern.api.transaction.OpenTransaction;
import dev.cistern.runtime.sink.Sinks;
import dev.cistern.runtime.store.Stores;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets any member take any request. It reads from its own disk, and passes on to a store's leader what only that one can do. Thread-safe. */
public final class ClusteredAdministration implements Administration {
    private final Administration local;
    private final Router router;
    private final SinkAdministration sinks;

    public ClusteredAdministration(Stores stores, Sinks ownSinks, Administration local) {
        this.local = local;
        router = new Router(stores, local);
        sinks = new ClusteredSinks(router, ownSinks);
    }

    @Override
    public List<PluginStatus> readers() {
        return local.readers();
    }

    @Override
    public SourceCheck checkSource(@Nullable String store, Map<String, String> settings) {
        return store == null
                ? local.checkSource(null, settings)
                : router.preferLeader(store, admin -> admin.checkSource(store, settings));
    }

    @Override
    public List<StoreStatus> stores() {
        return router.merged(Administration::stores, StoreStatus::name, status -> Optional.of(status.name()));
    }

    @Override
    public StoreStatus status(String store) {
        return router.preferLeader(store, admin -> admin.status(store));
    }

    @Override
    public List<TableCounts> tableCounts(String store) {
        return router.preferLeader(store, admin -> admin.tableCounts(store));
    }

    @Override
    public List<OpenTransaction> openTransactions(String store) {
        return router.preferLeader(store, admin -> admin.openTransactions(store));
    }

    @Override
    public void create(String store, Map<String, String> settings) {
        router.change(store, returningNothing(admin -> admin.create(store, settings)));
        router.awaitFirstLeader(store);
    }

    @Override
    public boolean createOrReplace(String store, Map<String, String> settings, @Nullable String version) {
        boolean isNew = router.change(store, admin -> admin.createOrReplace(store, settings, version));
        if (isNew) {
            router.awaitFirstLeader(store);
        }
        return isNew;
    }

    @Override
    public void update(String store, Map<String, String> changes, @Nullable String version) {
        router.change(store, returningNothing(admin -> admin.update(store, changes, version)));
    }

    @Override
    public void start(String store) {
        router.change(store, returningNothing(admin -> admin.start(store)));
    }

    @Override
    public void stop(String store) {
        router.change(store, returningNothing(admin -> admin.stop(store)));
    }

    @Override
    public void reposition(String store, String target) {
        router.onLeader(store, returningNothing(admin -> admin.reposition(store, target)));
    }

    @Override
    public void requestSnapshot(String store, String include) {
        router.onLeader(store, returningNothing(admin -> admin.requestSnapshot(store, include)));
    }

    @Override
    public void cancelSnapshot(String store) {
        router.onLeader(store, returningNothing(admin -> admin.cancelSnapshot(store)));
    }

    @Override
    public VerificationResult verify(String store) {
        return router.here().verify(store);
    }

    @Override
    public RepairResult repair(String store, boolean restored) {
        return router.here().repair(store, restored);
    }

    @Override
    public List<String> delete(String store, boolean purge) {
        return router.change(store, admin -> admin.delete(store, purge));
    }

    @Override
    public RecordStream read(String store, ReadRequest request) {
        RecordStream records = router.onReplica(store, admin -> admin.read(store, request));
        return router.replicaOf(store)
                .filter(replica -> request.follow())
                .<RecordStream>map(replica -> new FollowedReplica(records, replica))
                .orElse(records);
    }

    @Override
    public RecordStream readRows(String store, RowsRequest request) throws InterruptedException {
        try {
            return router.onReplica(store, admin -> admin.readRows(store, request));
        } catch (CisternException e) {
            if (e.kind() == CisternException.Kind.CONFLICT
                    && completeTables(status(store)) > completeTables(local.status(store))) {
                throw CisternException.retry(
                        "This member is still fetching kept rows from the store's leader",
                        "Try again, or ask another member");
            }
            throw e;
        }
    }

    @Override
    public List<TransactionSummary> largestTransactions(String store, @Nullable String since, @Nullable String until) {
        return router.onReplica(store, admin -> admin.largestTransactions(store, since, until));
    }

    @Override
    public RecordStream undo(String store, RecordQuery query) {
        return router.onReplica(store, admin -> admin.undo(store, query));
    }

    @Override
    public List<ConsumerStatus> consumers(String store) {
        return router.preferLeader(store, admin -> admin.consumers(store));
    }

    @Override
    public long consumerOffset(String store, String consumer) {
        return router.onReplica(store, admin -> admin.consumerOffset(store, consumer));
    }

    @Override
    public void putConsumerOffset(String store, String consumer, long offset, @Nullable String logId) {
        if (consumer.startsWith(SinkAdministration.CONSUMER_PREFIX)) {
            seek(store, consumer, Long.toString(offset), logId);
        } else {
            Router.Read<Long, CisternException> commit =
                    admin -> admin.seek(store, consumer, Long.toString(offset), logId);
            router.withoutCatchingUp(store, commit, admin -> {
                requireNotOvertaken(store, consumer, offset);
                return commit.from(admin);
            });
        }
    }

    @Override
    public long seek(String store, String consumer, String target, @Nullable String logId) {
        return consumer.startsWith(SinkAdministration.CONSUMER_PREFIX)
                ? router.onLeader(store, admin -> admin.seek(store, consumer, target, logId))
                : router.onReplica(store, admin -> admin.seek(store, consumer, target, logId));
    }

    @Override
    public void deleteConsumer(String store, String consumer) {
        router.onReplica(store, returningNothing(admin -> admin.deleteConsumer(store, consumer))::apply);
    }

    @Override
    public BackupResult backUp(String folder) {
        Administration own = router.here();
        // A copy that is still being filled must not replace a complete backup.
        router.stores().instances().forEach(store -> store.replica().ifPresent(Replica::catchUp));
        return own.backUp(folder);
    }

    @Override
    public SinkAdministration sinks() {
        return sinks;
    }

    @Override
    public ClusterAdministration cluster() {
        return local.cluster();
    }

    static Function<Administration, Boolean> returningNothing(Consumer<Administration> request) {
        return admin -> {
            request.accept(admin);
            return true;
        };
    }

    /** While a commit waited for this member to catch up, its client may have given up and committed a later offset elsewhere. */
    private void requireNotOvertaken(String store, String consumer, long offset) {
        if (router.replicaOf(store)
                .map(replica -> replica.log().consumerOffsets().get(consumer))
                .filter(stored -> stored > offset)
                .isPresent()) {
            throw CisternException.retry(
                    "The consumer " + consumer + " has committed a later offset while this request waited",
                    "Try again to move it back");
        }
    }

    private static int completeTables(StoreStatus status) {
        return Optional.ofNullable(status.keptRows())
                .map(KeptRowsStatus::completeTables)
                .orElse(0);
    }
}
