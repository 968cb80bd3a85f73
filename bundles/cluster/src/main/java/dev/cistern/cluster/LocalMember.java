package dev.cistern.cluster;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.ClusterStatus;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.cluster.Cluster;
import dev.cistern.api.cluster.LocalNode;
import dev.cistern.api.cluster.NoLeaderException;
import dev.cistern.api.cluster.Replica;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.cluster.members.ClusterConfig;
import dev.cistern.cluster.members.Deadline;
import dev.cistern.cluster.members.MemberService;
import dev.cistern.cluster.members.Peers;
import dev.cistern.cluster.members.SerialTask;
import dev.cistern.cluster.raft.Group;
import dev.cistern.cluster.raft.RaftContext;
import dev.cistern.cluster.raft.RaftNode;
import dev.cistern.cluster.raft.Transfers;
import dev.cistern.cluster.settings.Change;
import dev.cistern.cluster.settings.SharedFeatures;
import dev.cistern.cluster.settings.SharedSettings;
import dev.cistern.cluster.settings.SharedState;
import dev.cistern.cluster.settings.StoreGroup;
import dev.cistern.cluster.stores.Replicas;
import dev.cistern.cluster.stores.StoreContext;
import dev.cistern.cluster.transport.Member;
import dev.cistern.cluster.transport.MemberTls;
import dev.cistern.cluster.transport.RpcClient;
import dev.cistern.cluster.transport.RpcServer;
import dev.cistern.common.threads.PeriodicTask;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This member. It connects the transport, the group of the settings and the stores' replicas, and drives them all from one timer. Thread-safe. */
final class LocalMember implements Cluster {
    private static final Logger LOG = LoggerFactory.getLogger(LocalMember.class);
    private static final Duration TICK = Duration.ofMillis(250);
    private static final int TICKS_PER_REPORT = 2;
    private static final int TICKS_PER_CHORE = 4;

    private final LocalNode node;
    private final ExecutorService workers = Executors.newCachedThreadPool(LocalMember::newWorker);
    private final RpcClient rpc;
    private final RaftNode raft;
    private final Peers peers;
    private final SharedSettings settings;
    private final RaftContext context;
    private final Replicas replicas;
    private final MemberEndpoint endpoint;
    private final SharedFeatures features = new SharedFeatures();
    private final SerialTask settingsTask = new SerialTask("The cluster's settings", workers);
    private final SerialTask choresTask = new SerialTask("The cluster", workers);
    private final SerialTask featuresTask = new SerialTask("The cluster's features", workers);
    private final PeriodicTask timer;
    private long ticks;

    LocalMember(ClusterConfig config, LocalNode node) {
        this.node = node;
        Path folder = node.data().resolve(FOLDER);
        MemberTls tls = new MemberTls(config.secret());
        RpcServer server = new RpcServer();
        rpc = new RpcClient(tls);
        settings = new SharedSettings(config, folder, node, workers);
        raft = new RaftNode(config, folder.resolve("raft"), tls, server.definition());
        peers = new Peers(config.self(), rpc, workers, settings::roster, raft::reconnect);
        context = new RaftContext(
                raft,
                peers,
                new Transfers(folder.resolve("transfers"), peers::serviceOf),
                workers,
                new ConcurrentHashMap<>());
        replicas = new Replicas(new StoreContext(context, settings, node));
        endpoint = new MemberEndpoint(context, settings, replicas, node);
        server.serve(MemberService.class, store -> endpoint);
        server.serve(Administration.class, endpoint::administration);
        server.serve(
                SinkAdministration.class,
                store -> endpoint.administration(store).sinks());
        timer = new PeriodicTask("cistern-cluster", TICK, this::tick);
        LOG.info("This is the member {}", config.self());
    }

    @Override
    public String name() {
        return peers.self().name();
    }

    @Override
    public void writeFile(String fileName, byte @Nullable [] contents, @Nullable String ownedBy) {
        settings.writeFile(fileName, contents, ownedBy);
    }

    @Override
    public void catchUp() {
        settings.catchUp();
    }

    @Override
    public void requireCurrent() {
        settings.requireCurrent();
    }

    @Override
    public Optional<Replica> openReplica(String store, String logId, LogStorage storage, LogOptions options) {
        return replicas.open(store, logId, storage, options);
    }

    @Override
    public Administration member(String name) {
        return name.equals(name())
                ? node.administration()
                : rpc.proxy(
                        Administration.class,
                        memberNamed(name)
                                .orElseThrow(() ->
                                        new NoLeaderException("The member " + name + " was removed", "Try again")));
    }

    @Override
    public <T> T onLeader(String store, Function<Administration, T> request) {
        Optional<StoreGroup> shared =
                settings.state().flatMap(state -> state.group(store)).filter(StoreGroup::hasHadLeader);
        if (shared.isEmpty()) {
            return request.apply(node.administration());
        }
        Function<Member, T> call = leader -> request.apply(
                leader.equals(peers.self())
                        ? endpoint.administration(store)
                        : rpc.proxy(Administration.class, leader, store, null));
        return replicas.groupOf(store)
                .map(group -> Optional.of(group.onLeader(
                        Deadline.after(Group.LEADER_TIMEOUT), NoLeaderException.class::isInstance, call)))
                .orElseGet(() -> peers.leaderOf(shared.get().id()).map(call))
                .orElseThrow(() -> new NoLeaderException("No member leads the store " + store, "See cdc:cluster"));
    }

    @Override
    public ClusterStatus status() {
        settings.catchUp();
        return new ClusterReport(peers, endpoint.report(), settings.state()).toStatus();
    }

    @Override
    public void remove(String name) {
        settings.requireCurrent();
        Member leaving = memberNamed(name)
                .orElseThrow(() ->
                        CisternException.notFound("There is no member named " + name, "List them with cdc:cluster"));
        List<ClusterStatus.MemberStatus> remaining = status().members().stream()
                .filter(member -> !member.name().equals(name))
                .toList();
        if (2
                        * remaining.stream()
                                .filter(member -> member.state() == ClusterStatus.MemberState.UP)
                                .count()
                <= remaining.size()) {
            throw CisternException.conflict(
                    "Without " + leaving.name() + ", no majority of the members would be up",
                    "Add or start another member first, and wait until it is UP");
        }
        settings.commit(new Change.SetMember(name, null));
    }

    @Override
    public void shareFeature(String feature, boolean installed) {
        settings.requireCurrent();
        settings.commit(new Change.SetFeature(feature, installed));
    }

    /** The runtime has closed the replicas. The task of the features is not awaited, because Karaf may be stopping this bundle for it. */
    @Override
    public void close() {
        timer.close();
        choresTask.close();
        settingsTask.close();
        settings.close();
        peers.close();
        rpc.close();
        raft.close();
        workers.shutdown();
    }

    private void tick() {
        if (ticks % TICKS_PER_REPORT == 0) {
            peers.poll();
        }
        settingsTask.startIfIdle(
                () -> settings.maintain(context, settings.state().isEmpty() && replicas.hasOwnLogs()));
        replicas.poll();
        context.groups().values().forEach(Group::tick);
        if (ticks++ % TICKS_PER_CHORE == 0) {
            settings.state().filter(state -> peers.removal().isEmpty()).ifPresent(this::startChores);
        }
    }

    private void startChores(SharedState state) {
        choresTask.startIfIdle(() -> {
            context.transfers().endAbandoned();
            settings.shareEdits();
            replicas.tidy();
        });
        node.deployment().ifPresent(deployment -> featuresTask.startIfIdle(() -> features.apply(state, deployment)));
    }

    private Optional<Member> memberNamed(String name) {
        return peers.members().stream()
                .filter(member -> member.name().equals(name))
                .findAny();
    }

    private static Thread newWorker(Runnable work) {
        Thread thread = new Thread(work, "cistern-cluster-worker");
        thread.setContextClassLoader(LocalMember.class.getClassLoader());
        thread.setUncaughtExceptionHandler((same, failure) -> LOG.debug("A reload was not finished", failure));
        return thread;
    }
}
