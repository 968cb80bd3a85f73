package dev.cistern.cluster.raft;

import dev.cistern.api.CisternException;
import dev.cistern.cluster.members.Deadline;
import dev.cistern.cluster.members.MemberService;
import dev.cistern.cluster.members.Peers;
import dev.cistern.cluster.members.SerialTask;
import dev.cistern.cluster.transport.Member;
import dev.cistern.common.files.LocalFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a group running on this member: it starts it, restarts it after a failure, and joins it.
 *
 * <p>A member that has lost a group's Raft log has forgotten its votes and what it has acknowledged, so it must not vote again as
 * if nothing had happened. It has the leader release it first, and is then admitted like a new member. Only a group's founder
 * starts without that, as the only voter.
 *
 * <p>One thread at a time may call the methods that change it.
 */
final class GroupLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(GroupLifecycle.class);
    private static final Duration RESTART_DELAY = Duration.ofSeconds(2);

    /** Longer than a leader's report can be out of date. */
    private static final Duration SETTLE_TIME = Duration.ofSeconds(5);

    private static final int MAX_FAILED_STARTS = 3;

    private final UUID id;
    private final String label;
    private final ReplicatedState state;
    private final RaftContext context;
    private final Peers peers;
    private final Path folder;
    private volatile @Nullable Division division;
    private volatile @Nullable String problem;
    private boolean isFounder;
    private int failedStarts;
    private Deadline nextStart = Deadline.after(Duration.ZERO);

    /** A member that restarts a group is the first to call an election, so one whose disk keeps failing would keep winning. */
    private Deadline othersTurn = Deadline.after(Duration.ZERO);

    private volatile Deadline settled = Deadline.after(Duration.ZERO);

    /** The wait to be admitted, which a failure of the group must end. */
    private final SerialTask admission;

    private volatile boolean awaitsAdmission;

    GroupLifecycle(UUID id, String label, ReplicatedState state, RaftContext context) {
        this.id = id;
        this.label = label;
        this.state = state;
        this.context = context;
        peers = context.peers();
        folder = context.node().folderOf(id);
        admission = new SerialTask(label, context.workers());
    }

    Optional<Division> division() {
        return Optional.ofNullable(division);
    }

    /** The last failure, until the group runs well again. */
    Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    /** Lets the group start with this member as its only voter, unless its Raft log says otherwise. */
    void found() {
        isFounder = true;
    }

    void maintain() {
        try {
            stopIfFailed();
            if (awaitsAdmission || !nextStart.hasPassed()) {
                return;
            }
            Optional<Member> leader = peers.leaderOf(id);
            if (division == null && leader.isEmpty() && !othersTurn.hasPassed()) {
                return;
            }
            if (peers.removal().isPresent() && (division == null || isLeftOutBy(leader))) {
                stop();
            } else if (division == null && canResume()) {
                failedStarts++;
                start(isFounder ? List.of(peers.self()) : List.of());
                failedStarts = 0;
            } else if (division == null || isLeftOutBy(leader)) {
                leader.ifPresent(this::join);
            } else if (division()
                    .filter(running -> running.isCounted() && running.leader().isPresent() && settled.hasPassed())
                    .isPresent()) {
                problem = null;
            }
        } catch (CisternException e) {
            nextStart = Deadline.after(RESTART_DELAY);
            problem = e.getMessage();
            throw e;
        }
    }

    void close() {
        admission.close();
        stop();
    }

    private void stopIfFailed() {
        division().flatMap(Division::failure).ifPresent(failure -> {
            admission.interrupt();
            stop();
            othersTurn = Deadline.after(Group.LEADER_TIMEOUT);
            throw failure;
        });
    }

    private boolean isLeftOutBy(Optional<Member> leader) {
        return settled.hasPassed()
                && division().filter(running -> running.leadsInTerm() > 0).isEmpty()
                && leader.flatMap(member -> peers.reportOf(member, id))
                        .filter(report -> !report.voters().contains(peers.self()))
                        .isPresent();
    }

    /** Whether the Raft log and the state are both here, and fit together. An unreadable Raft log is given up only if there is a leader. */
    private boolean canResume() {
        CheckedFile<Snapshot> file = Snapshot.fileIn(folder);
        Optional<Snapshot> snapshot = file.read();
        boolean hasVotes = Files.exists(folder.resolve("current").resolve("raft-meta"));
        return (snapshot.isPresent() ? hasVotes : isFounder || (hasVotes && hasFirstEntry()))
                && state.appliedIndex() >= snapshot.map(Snapshot::stateIndex).orElse(0L)
                && (failedStarts < MAX_FAILED_STARTS || peers.leaderOf(id).isEmpty());
    }

    private void join(Member leader) {
        MemberService service = peers.serviceOf(leader);
        service.release(id, peers.self(), state.appliedIndex() < 0);
        LOG.info("{}: joining, from the member {}", label, leader.name());
        stop();
        isFounder = false;
        failedStarts = 0;
        // Without this file the folder counts as lost, so a crash cannot leave a part of it in use.
        LocalFiles.deleteTree(folder.resolve("current").resolve("raft-meta"));
        LocalFiles.deleteTree(folder);
        start(List.of());
        awaitsAdmission = true;
        boolean started = admission.startIfIdle(() -> {
            try {
                service.admit(id, peers.self());
            } finally {
                settled = Deadline.after(SETTLE_TIME);
                awaitsAdmission = false;
            }
        });
        if (!started) {
            awaitsAdmission = false;
        }
    }

    private void start(List<Member> firstVoters) {
        CheckedFile<Snapshot> file = Snapshot.fileIn(folder);
        file.read().filter(Snapshot::replacesLog).ifPresent(installed -> {
            segmentFiles()
                    .forEach(name ->
                            LocalFiles.deleteTree(folder.resolve("current").resolve(name)));
            file.write(new Snapshot(installed.term(), installed.index(), installed.stateIndex(), false));
        });
        SerialTask download = new SerialTask(label, context.workers());
        division = context.node()
                .start(id, firstVoters, new GroupStateMachine(id, state, folder, context.transfers(), download));
        settled = Deadline.after(SETTLE_TIME);
    }

    private void stop() {
        Division running = division;
        division = null;
        if (running != null) {
            running.stop();
        }
    }

    private boolean hasFirstEntry() {
        return segmentFiles().stream().anyMatch(name -> name.matches("log_(0-\\d+|inprogress_0)"));
    }

    /** The names of the files of Ratis's log. */
    private List<String> segmentFiles() {
        return LocalFiles.list(folder.resolve("current")).stream()
                .filter(name -> name.startsWith("log_"))
                .toList();
    }
}
