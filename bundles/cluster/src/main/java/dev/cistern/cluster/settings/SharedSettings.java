package dev.cistern.cluster.settings;

import dev.cistern.api.CisternException;
import dev.cistern.api.cluster.LocalNode;
import dev.cistern.cluster.members.ClusterConfig;
import dev.cistern.cluster.members.Deadline;
import dev.cistern.cluster.members.MemberReport;
import dev.cistern.cluster.members.Peers;
import dev.cistern.cluster.raft.Group;
import dev.cistern.cluster.raft.RaftContext;
import dev.cistern.cluster.transport.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The group of the settings on this member. Its id is the cluster's. Thread-safe, except that one thread at a time may call {@link #maintain}. */
public final class SharedSettings implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SharedSettings.class);

    /** How long a request waits for reloads. Ratis alone needs a second to close a purged store's group. */
    private static final Duration SHORT_WAIT = Duration.ofSeconds(3);

    private static final Duration LONG_WAIT = Duration.ofSeconds(5);

    private final ClusterConfig config;
    private final Reloads reloads;
    private final SettingsReplica replica;
    private volatile @Nullable Group group;

    public SharedSettings(ClusterConfig config, Path folder, LocalNode node, Executor workers) {
        this.config = config;
        reloads = new Reloads(node, workers);
        replica = new SettingsReplica(folder, node.etc(), config.self().name(), reloads);
    }

    /** Empty until this member has founded or joined a cluster. */
    public Optional<SharedState> state() {
        return replica.state();
    }

    public Optional<Group> group() {
        return Optional.ofNullable(group);
    }

    public Peers.Roster roster() {
        return state().map(joined -> new Peers.Roster(joined.cluster(), joined.index(), joined.memberList()))
                .orElseGet(() -> new Peers.Roster(null, -1, config.listed()));
    }

    /** Founds or joins the cluster, and then keeps the group running. {@code hasLogs} is as in {@link MemberReport}. */
    public void maintain(RaftContext context, boolean hasLogs) {
        Peers peers = context.peers();
        if (state().isEmpty() && Founding.isDue(config, hasLogs, peers::reportOf)) {
            LOG.info("Founding a new cluster of {}", config.listed());
            replica.found(config.listed());
        }
        Optional<UUID> cluster = state().map(SharedState::cluster)
                .or(() -> peers.reports()
                        .map(MemberReport::cluster)
                        .filter(Objects::nonNull)
                        .findAny());
        if (cluster.isPresent() && !cluster.equals(group().map(Group::id))) {
            close();
            Group opened = new Group(cluster.get(), "The cluster's settings", replica, context);
            // A member's request to join is always a change, so at index 0 only the founder has the state.
            if (replica.appliedIndex() == 0) {
                opened.found();
            }
            group = opened;
        }
        group().ifPresent(Group::maintain);
        if (!peers.members().contains(peers.self())) {
            handOver();
        }
    }

    /** Shares the files that this member brought, and the edits that are made here. */
    public void shareEdits() {
        if (group().filter(Group::tryToCatchUp).isPresent()) {
            replica.pendingImport().ifPresent(files -> {
                commit(files);
                replica.finishImport();
            });
            replica.findEdits().forEach(this::commit);
        }
    }

    /** Commits a change, and waits until it is applied here. A refusal is a transient failure. */
    public void commit(Change change) {
        String refusal = requireGroup().propose(Json.write(change));
        if (!refusal.isEmpty()) {
            throw CisternException.retry(refusal, "Try again");
        }
    }

    /** See {@link Cluster#writeFile}. */
    public void writeFile(String fileName, byte @Nullable [] contents, @Nullable String ownedBy) {
        commit(new Change.WriteFile(
                fileName,
                contents == null ? null : SharedFiles.encode(contents),
                config.self().name(),
                ownedBy));
    }

    /** See {@link Cluster#catchUp}. */
    public void catchUp() {
        group().ifPresent(Group::tryToCatchUp);
        reloads.await(SHORT_WAIT);
    }

    /** See {@link Cluster#requireCurrent}. */
    public void requireCurrent() {
        Deadline deadline = Deadline.after(Group.LEADER_TIMEOUT);
        // A new cluster has one voter at first, and what that commits would be on one disk.
        while (!isReplicated()) {
            if (!deadline.pause()) {
                throw notJoined();
            }
        }
        requireGroup().requireCurrent();
        awaitReloads();
    }

    public void awaitReloads() {
        reloads.await(LONG_WAIT);
    }

    public CisternException notJoined() {
        return CisternException.retry(
                "This member has not joined its cluster yet",
                "A new cluster starts once all members in CISTERN_CLUSTER run, and an existing one needs a majority; see cdc:cluster");
    }

    @Override
    public void close() {
        handOver();
        group().ifPresent(Group::close);
        group = null;
    }

    private boolean isReplicated() {
        return state().filter(joined -> joined.members().size() == 1
                        || group().filter(running -> running.report().voters().size() > 1)
                                .isPresent())
                .isPresent();
    }

    private void handOver() {
        group().ifPresent(running ->
                running.possibleSuccessors().stream().findFirst().ifPresent(running::handOverTo));
    }

    private Group requireGroup() {
        return group().orElseThrow(this::notJoined);
    }
}
