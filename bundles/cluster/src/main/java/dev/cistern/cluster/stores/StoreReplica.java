package dev.cistern.cluster.stores;

import dev.cistern.api.CisternException;
import dev.cistern.api.cluster.Leadership;
import dev.cistern.api.cluster.LocalNode;
import dev.cistern.api.cluster.Replica;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogReplica;
import dev.cistern.api.storage.Replicator;
import dev.cistern.cluster.members.Deadline;
import dev.cistern.cluster.members.MemberReport;
import dev.cistern.cluster.members.SerialTask;
import dev.cistern.cluster.raft.Group;
import dev.cistern.cluster.settings.StoreGroup;
import dev.cistern.cluster.transport.Member;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;

/** This member's copy of one store. It gives the log's changes to the store's Raft group, and keeps that group running. Thread-safe. */
final class StoreReplica implements Replica, Replicator {
    /** A member that becomes a single machine has only the offsets that were flushed. */
    private static final Duration FLUSH_INTERVAL = Duration.ofSeconds(1);

    private final String store;
    private final StoreContext context;
    private final Consumer<StoreReplica> onClose;
    private final LogReplica log;
    private final Group group;
    private final StoreLeader leader;
    private final RowsFollower rows;
    private final SerialTask maintenance;
    private final SerialTask following;

    private Deadline nextFlush = Deadline.after(FLUSH_INTERVAL);

    /** Set once the log is damaged, and the other members can replace it. */
    private volatile boolean givenUp;

    /** False until the constructor has ended, since the log's retention may ask for the leader before that. */
    private volatile boolean open;

    StoreReplica(
            String store,
            UUID id,
            StoreContext context,
            Function<Replicator, LogReplica> opener,
            Consumer<StoreReplica> onClose) {
        this.store = store;
        this.context = context;
        this.onClose = onClose;
        log = opener.apply(this);
        String label = "Store " + store;
        group = new Group(id, label, new LogState(log), context.raft());
        leader = new StoreLeader(store, group, context, this::details);
        rows = new RowsFollower(store, log, group, context);
        maintenance = new SerialTask(label, context.raft().workers());
        following = new SerialTask(label + "'s kept rows", context.raft().workers());
        open = true;
    }

    Group group() {
        return group;
    }

    boolean isGivenUp() {
        return givenUp;
    }

    /** Makes the log as it is now the start of the group's history, unless that has been done. */
    void found() {
        if (!Files.exists(context.raft().node().folderOf(group.id()))) {
            log.startHistory();
        }
        group.found();
    }

    void poll() {
        maintenance.startIfIdle(this::maintain);
        if (rows.isDue()) {
            context.node().rows(store).ifPresent(kept -> following.startIfIdle(() -> rows.follow(kept)));
        }
    }

    MemberReport.GroupReport report() {
        return group.report().with(details());
    }

    @Override
    public ChangeLog log() {
        return log.log();
    }

    @Override
    public Optional<Leadership> leadership() {
        return leader.tenure().map(Leadership.class::cast);
    }

    @Override
    public Optional<String> leader() {
        return group.leader()
                .map(Member::name)
                .filter(name -> shared().filter(
                                known -> known.hasHadLeader() && known.leader().equals(name))
                        .isPresent());
    }

    @Override
    public Optional<CisternException> problem() {
        if (context.peers().removal().isPresent() || leader().isPresent()) {
            return context.peers().removal();
        }
        if (context.peers().lackOfMajority().isPresent() || group.isCutOff()) {
            return Optional.of(group.noLeader());
        }
        return shared().filter(known -> known.adopted() && !known.hasHadLeader())
                .map(known -> CisternException.retry(
                        "The log is being copied from " + known.leader() + " to the other members",
                        "Wait until a majority has it"));
    }

    @Override
    public void catchUp() {
        group.catchUp();
    }

    @Override
    public void requireCurrent() {
        group.requireCurrent();
    }

    @Override
    public boolean isCutOff() {
        return group.isCutOff();
    }

    @Override
    public boolean isObsolete() {
        return givenUp || shared().isEmpty();
    }

    @Override
    public void replicate(byte[] change) {
        group.proposePromptly(change);
    }

    @Override
    public Optional<Consumer<byte[]>> asLeader() {
        return open ? leader.tenure().map(tenure -> tenure::propose) : Optional.empty();
    }

    @Override
    public void close() {
        onClose.accept(this);
        try {
            maintenance.close();
            following.close();
            if (shared().isPresent()) {
                leader.resign();
            }
            group.close();
        } finally {
            log.log().close();
        }
    }

    /** Empty if the store has been purged, or has another group by now. */
    private Optional<StoreGroup> shared() {
        return context.state().group(store).filter(known -> known.id().equals(group.id()));
    }

    private void maintain() {
        givenUp |= log.isDamaged() && group.leadsInTerm() == 0 && context.canRefill(group.id());
        if (isObsolete()) {
            context.raft().workers().execute(() -> context.node().reloadStore(store));
            return;
        }
        try {
            group.maintain();
            if (nextFlush.hasPassed()) {
                nextFlush = Deadline.after(FLUSH_INTERVAL);
                log.flush();
            }
        } finally {
            leader.maintain(log.isDamaged()
                    || !context.peers().members().contains(context.peers().self()));
        }
    }

    private MemberReport.ReplicaReport details() {
        LocalNode.Readiness readiness = context.node().readiness(store);
        boolean unusable = log.isDamaged() || !log.hasFreeSpace();
        long complete = context.node().rows(store).stream()
                .flatMap(kept -> kept.tables().stream())
                .filter(table -> table.state() == KeptTable.State.COMPLETE)
                .count();
        String problem = unusable
                ? diskProblem()
                : switch (readiness) {
                    case NONE ->
                        "This member cannot lead the store. Install its reader here, and provide the variables and secrets that its settings name.";
                    case CAPTURE ->
                        "This member cannot run all sinks of the store. Install their features here, and provide the variables and secrets that their settings name.";
                    case RETRYING, CAPTURE_AND_SINKS -> null;
                };
        return new MemberReport.ReplicaReport(
                unusable ? LocalNode.Readiness.NONE : readiness, log().status().nextOffset(), (int) complete, problem);
    }

    private String diskProblem() {
        return log.isDamaged()
                ? "This copy is damaged. It is replaced once the other members have a majority."
                : "This member's disk is full. Make room, or lower retention.size.";
    }
}
