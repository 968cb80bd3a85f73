package dev.cistern.cluster.stores;

import dev.cistern.api.CisternException;
import dev.cistern.api.cluster.Replica;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.DamagedLogException;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.cluster.members.Deadline;
import dev.cistern.cluster.members.MemberReport;
import dev.cistern.cluster.raft.Group;
import dev.cistern.cluster.settings.Change;
import dev.cistern.cluster.settings.SharedState;
import dev.cistern.cluster.settings.StoreGroup;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The open replicas of this member. It founds the groups of new stores, and removes what purged stores leave. Thread-safe. */
public final class Replicas {
    private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);

    /** How long the members wait for the one whose turn it is to found a group. */
    private static final Duration FOUNDER_TIMEOUT = Duration.ofSeconds(5);

    private final StoreContext context;
    private final ReplicaFolders folders;
    private final Map<String, StoreReplica> open = new ConcurrentHashMap<>();
    private final Set<String> givenUp = ConcurrentHashMap.newKeySet();
    private final Map<String, Deadline> founderDue = new ConcurrentHashMap<>();

    public Replicas(StoreContext context) {
        this.context = context;
        folders = new ReplicaFolders(context.node().data(), context.raft().node());
    }

    /** Whether this member has logs from its time as a single machine. */
    public boolean hasOwnLogs() {
        return folders.hasUnmarkedLog();
    }

    /** See {@link Cluster#openReplica}. The runtime calls it for one store at a time. */
    public Optional<Replica> open(String store, String logId, LogStorage storage, LogOptions options) {
        Optional<StoreGroup> known = context.state().group(store);
        Optional<UUID> marked = folders.groupOf(store);
        if (marked.isPresent() && !marked.equals(known.map(StoreGroup::id))) {
            storage.delete(folders.logOf(store));
            folders.forget(store);
        } else if (givenUp.remove(store)) {
            discardDamaged(store, storage);
        }
        if (known.isEmpty() && !context.state().hasFilesOf(store) && !folders.hasLog(store)) {
            return Optional.empty();
        }
        return known.or(() -> found(store, logId, storage, options))
                .map(group -> openOrRefill(store, group, storage, options));
    }

    private StoreReplica openOrRefill(String store, StoreGroup group, LogStorage storage, LogOptions options) {
        try {
            return openCopy(store, group, storage, options);
        } catch (DamagedLogException e) {
            if (!context.canRefill(group.id())) {
                throw CisternException.retry(e.reason(), "It is replaced once the other members have a majority")
                        .because(e);
            }
            LOG.warn("Store {}: {}", store, e.reason());
            discardDamaged(store, storage);
            return openCopy(store, group, storage, options);
        }
    }

    public void poll() {
        open.values().forEach(StoreReplica::poll);
    }

    /** Replaces the founders that have gone, and deletes the Raft logs of purged stores. */
    public void tidy() {
        SharedState state = context.state();
        for (String store : folders.markedStores()) {
            // The state is read again, because a store may have been created meanwhile.
            if (!open.containsKey(store)
                    && !folders.hasLog(store)
                    && context.state().group(store).isEmpty()) {
                folders.forget(store);
            }
        }
        state.stores().forEach((store, group) -> {
            boolean founderIsThere = state.memberList().stream()
                    .anyMatch(member -> member.name().equals(group.leader())
                            && !context.peers().isDown(member));
            if (!group.hasHadLeader()
                    && !group.adopted()
                    && !founderIsThere
                    && context.peers().leaderOf(group.id()).isEmpty()) {
                context.settings().commit(new Change.FoundGroup(store, newGroup(group.logId(), false), group.id()));
            }
        });
    }

    public Map<UUID, MemberReport.GroupReport> reports() {
        return open.values().stream()
                .collect(Collectors.toMap(replica -> replica.group().id(), StoreReplica::report));
    }

    public boolean leads(String store) {
        return Optional.ofNullable(open.get(store))
                .flatMap(StoreReplica::leadership)
                .isPresent();
    }

    /** Empty unless the store's replica is open. */
    public Optional<Group> groupOf(String store) {
        return Optional.ofNullable(open.get(store)).map(StoreReplica::group);
    }

    private StoreReplica openCopy(String store, StoreGroup group, LogStorage storage, LogOptions options) {
        boolean founds = isFounderOf(store, group);
        if (founds && group.adopted() && !folders.hasLog(store)) {
            throw noLog(store, group.logId());
        }
        if (folders.groupOf(store).isEmpty()) {
            if (folders.hasLog(store) && !(founds && group.adopted())) {
                folders.setAside(store);
            }
            folders.mark(store, group.id());
        }
        StoreReplica replica = new StoreReplica(
                store,
                group.id(),
                context,
                replicator -> storage.openReplica(folders.logOf(store), options, group.logId(), replicator),
                closed -> forget(store, closed));
        try {
            if (!replica.log().id().equals(group.logId())) {
                throw CisternException.fatal(
                        folders.logOf(store) + " holds another log than the store's own",
                        "Move it away, and this member fetches the right one");
            }
            if (founds) {
                replica.found();
            }
        } catch (RuntimeException e) {
            replica.close();
            throw e;
        }
        open.put(store, replica);
        founderDue.remove(store);
        replica.poll();
        return replica;
    }

    /** A second founding would split the group, so the settings must be known to be current. */
    private boolean isFounderOf(String store, StoreGroup group) {
        if (group.hasHadLeader()
                || !group.leader().equals(context.peers().self().name())) {
            return false;
        }
        context.settings().group().orElseThrow(context.settings()::notJoined).requireCurrent();
        return context.state().group(store).equals(Optional.of(group))
                && context.peers().leaderOf(group.id()).isEmpty();
    }

    /** Empty while it is another member's turn. */
    private Optional<StoreGroup> found(String store, String logId, LogStorage storage, LogOptions options) {
        StoreGroup proposed;
        if (folders.hasLog(store)) {
            try (ChangeLog own = storage.open(folders.logOf(store), options)) {
                proposed = newGroup(own.id(), true);
            }
            if (!logId.isEmpty() && !logId.equals(proposed.logId())) {
                throw noLog(store, logId);
            }
        } else if (!logId.isEmpty()) {
            throw noLog(store, logId);
        } else if (isLeastLoaded()
                || founderDue
                        .computeIfAbsent(store, same -> Deadline.after(FOUNDER_TIMEOUT))
                        .hasPassed()) {
            proposed = newGroup(UUID.randomUUID().toString(), false);
        } else {
            return Optional.empty();
        }
        context.settings().commit(new Change.FoundGroup(store, proposed, null));
        return context.state().group(store);
    }

    private boolean isLeastLoaded() {
        SharedState state = context.state();
        return state.memberList().stream()
                .filter(member -> !context.peers().isDown(member))
                .min(Comparator.comparingLong(state::loadOf))
                .equals(Optional.of(context.peers().self()));
    }

    private StoreGroup newGroup(String logId, boolean adopted) {
        return new StoreGroup(UUID.randomUUID(), logId, context.peers().self().name(), 0, adopted);
    }

    private void discardDamaged(String store, LogStorage storage) {
        LOG.warn("Store {}: this member's copy is damaged, and is fetched anew", store);
        storage.delete(folders.logOf(store));
    }

    private void forget(String store, StoreReplica closed) {
        open.remove(store, closed);
        if (closed.isGivenUp()) {
            givenUp.add(store);
        }
    }

    private static CisternException noLog(String store, String logId) {
        return CisternException.retry(
                "No member has brought the log " + logId + " of the store " + store,
                "Start the member that has it; or, to start over, purge the store");
    }
}
