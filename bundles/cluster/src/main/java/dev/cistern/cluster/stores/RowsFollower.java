package dev.cistern.cluster.stores;

import dev.cistern.api.model.TableId;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.storage.LogReplica;
import dev.cistern.cluster.members.Deadline;
import dev.cistern.cluster.raft.Group;
import dev.cistern.cluster.transport.Member;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the kept rows current while no capture runs here. It replays the log into them, as after a crash. What the leader reads from the source
 * without logging it is in no record, so the follower then fetches the leader's checkpoint. One thread at a time may use it.
 */
final class RowsFollower {
    private static final Logger LOG = LoggerFactory.getLogger(RowsFollower.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    /** An idle log still needs its last checkpoint written. */
    private static final Duration IDLE_INTERVAL = Duration.ofSeconds(3);

    /** A table that is read again and again must not keep the network busy for more than one part in this many. */
    private static final int FETCH_SHARE = 10;

    private final String store;
    private final LogReplica log;
    private final Group group;
    private final StoreContext context;
    private long followedIndex = -1;
    private volatile Deadline nextRun = Deadline.after(Duration.ZERO);
    private Deadline nextIdleRun = nextRun;
    private Deadline nextFetch = nextRun;

    RowsFollower(String store, LogReplica log, Group group, StoreContext context) {
        this.store = store;
        this.log = log;
        this.group = group;
        this.context = context;
    }

    /** Any thread may ask. */
    boolean isDue() {
        return nextRun.hasPassed();
    }

    void follow(KeptRows rows) {
        nextRun = Deadline.after(INTERVAL);
        long index = log.appliedIndex();
        if (index != followedIndex || nextIdleRun.hasPassed()) {
            rows.follow();
            followedIndex = index;
            nextIdleRun = Deadline.after(IDLE_INTERVAL);
        }
        if (nextFetch.hasPassed() && incompleteIn(rows).findAny().isPresent()) {
            group.leader()
                    .filter(leader -> !leader.equals(context.peers().self()))
                    .ifPresent(leader -> fetchIfMoreComplete(rows, leader));
        }
    }

    private void fetchIfMoreComplete(KeptRows rows, Member leader) {
        Set<TableId> offered = context.peers().serviceOf(leader).exportableTables(store);
        if (incompleteIn(rows).noneMatch(offered::contains) || !group.tryToCatchUp()) {
            return;
        }
        rows.follow();
        if (incompleteIn(rows).anyMatch(offered::contains)) {
            LOG.info("Store {}: fetching the kept rows from the member {}", store, leader.name());
            long startNanos = System.nanoTime();
            try {
                context.raft().transfers().download(leader, service -> service.exportRows(store), (export, folder) -> {
                    group.requireCurrent();
                    rows.install(folder);
                    return true;
                });
            } finally {
                nextFetch = Deadline.after(
                        Duration.ofNanos(System.nanoTime() - startNanos).multipliedBy(FETCH_SHARE));
            }
        }
    }

    private static Stream<TableId> incompleteIn(KeptRows rows) {
        return rows.tables().stream()
                .filter(table -> table.state() != KeptTable.State.COMPLETE)
                .map(KeptTable::id);
    }
}
