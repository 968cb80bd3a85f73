package dev.cistern.cluster.raft;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.cluster.members.Deadline;
import dev.cistern.cluster.members.MemberService;
import dev.cistern.cluster.members.SerialTask;
import dev.cistern.cluster.transport.Member;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects a {@link ReplicatedState} to Ratis, for one run of a group. Its monitor keeps entries and snapshots from changing the state at once. */
final class GroupStateMachine extends BaseStateMachine {
    /** The refusal of an entry that a deposed leader's writer proposed after its member was elected again. */
    static final String STALE_TERM = "The leader has changed";

    private static final Logger LOG = LoggerFactory.getLogger(GroupStateMachine.class);
    private static final Duration RELOAD_TIMEOUT = Duration.ofSeconds(10);

    private final UUID group;
    private final ReplicatedState state;
    private final CheckedFile<Snapshot> snapshotFile;
    private final Transfers transfers;
    private final SerialTask download;

    private final Reassembly reassembly = new Reassembly();
    private final LogCompaction compaction = new LogCompaction();
    private final NavigableMap<Long, CompletableFuture<Boolean>> waiters = new ConcurrentSkipListMap<>();
    private long term = -1;
    private volatile LongSupplier oldestNeeded = () -> Long.MAX_VALUE;
    private volatile @Nullable RaftStorage storage;
    private volatile @Nullable Snapshot snapshot;

    /** The last applied entry after which a replay could start. */
    private volatile TermIndex boundary = TermIndex.INITIAL_VALUE;

    private volatile boolean installing;
    private volatile @Nullable Deadline reloadDue;
    private volatile @Nullable CisternException failure;

    GroupStateMachine(UUID group, ReplicatedState state, Path folder, Transfers transfers, SerialTask download) {
        this.group = group;
        this.state = state;
        this.transfers = transfers;
        this.download = download;

        snapshotFile = Snapshot.fileIn(folder);
        snapshot = snapshotFile.read().orElse(null);
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId id, RaftStorage opened) throws IOException {
        storage = opened;
        super.initialize(server, id, opened);
        reinitialize();
    }

    @Override
    public synchronized void reinitialize() {
        getLifeCycle().transition(LifeCycle.State.STARTING);
        Snapshot latest = snapshot;
        if (latest != null) {
            boundary = TermIndex.valueOf(latest.term(), latest.index());
            markApplied(boundary);
        }
        installing = false;
        getLifeCycle().transition(LifeCycle.State.RUNNING);
    }

    /** Ratis pauses the machine just before it drops the entries that an installed snapshot replaces. */
    @Override
    public synchronized void pause() {
        Snapshot installed = requireNonNull(snapshot);
        store(new Snapshot(installed.term(), installed.index(), installed.stateIndex(), false));
        reloadDue = null;
        getLifeCycle().transition(LifeCycle.State.PAUSING);
        getLifeCycle().transition(LifeCycle.State.PAUSED);
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        Snapshot latest = snapshot;
        return latest == null ? null : new FileListSnapshotInfo(List.of(), latest.term(), latest.index());
    }

    @Override
    public synchronized CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        ByteString data = entry.getStateMachineLogEntry().getLogData();
        Optional<String> refusal = apply(TermIndex.valueOf(entry), data.size(), () -> {
            Entry part = Entry.decode(data);
            if (part.term() != 0 && part.term() != entry.getTerm()) {
                return STALE_TERM;
            }
            return reassembly
                    .add(part)
                    .filter(change -> change.length > 0)
                    .map(change -> state.apply(entry.getIndex(), change))
                    .orElse("");
        });
        return refusal.map(text -> CompletableFuture.completedFuture(Message.valueOf(text)))
                .orElseGet(() -> CompletableFuture.failedFuture(requireNonNull(failure)));
    }

    @Override
    public synchronized void notifyTermIndexUpdated(long entryTerm, long index) {
        apply(TermIndex.valueOf(entryTerm, index), 0, () -> "");
    }

    /** A read only waits for the commit index, and the caller then reads the state itself. */
    @Override
    public CompletableFuture<Message> query(Message request) {
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    @Override
    public synchronized long takeSnapshot() {
        Optional<TermIndex> cut = installing ? Optional.empty() : compaction.takeCut(oldestNeeded);
        return cut.flatMap(entry -> unlessFailed(() -> {
                    state.flush();
                    store(new Snapshot(entry.getTerm(), entry.getIndex(), state.appliedIndex(), false));
                    return entry.getIndex();
                }))
                .orElse(RaftLog.INVALID_LOG_INDEX);
    }

    @Override
    public CompletableFuture<TermIndex> notifyInstallSnapshotFromLeader(
            RoleInfoProto role, TermIndex firstInLeadersLog) {
        Member leader = Member.parse(
                role.getFollowerInfo().getLeaderInfo().getId().getId().toStringUtf8());
        LOG.info("{}: fetching a snapshot from the member {}", download.label(), leader.name());
        CompletableFuture<TermIndex> installed = new CompletableFuture<>();
        installing = true;
        boolean started = download.startIfIdle(() -> unlessFailed(() ->
                        transfers.download(leader, service -> service.exportState(group, state.end()), this::install))
                .ifPresent(installed::complete));
        if (!started) {
            fail(CisternException.retry("A snapshot is already being fetched", "Cistern starts again"));
        }
        return installed;
    }

    @Override
    public void notifyLogFailed(Throwable cause, LogEntryProto entry) {
        fail(CisternException.retry(
                        "The Raft log cannot be written: " + CisternException.rootOf(cause),
                        "Check the disk and its free space")
                .because(cause));
    }

    void setOldestNeeded(LongSupplier index) {
        oldestNeeded = index;
    }

    TermIndex boundary() {
        return boundary;
    }

    boolean isInstalling() {
        return installing;
    }

    /** Completes once an entry has been applied here. */
    CompletableFuture<Boolean> whenApplied(long index) {
        CompletableFuture<Boolean> applied = waiters.computeIfAbsent(index, same -> new CompletableFuture<>());
        releaseWaiters();
        return applied;
    }

    /** Present if the group must be restarted. Ratis finishes an installation only if the leader still asks for it. */
    Optional<CisternException> failure() {
        Deadline due = reloadDue;
        return due != null && due.hasPassed()
                ? Optional.of(CisternException.retry(
                        "The leader changed while a snapshot was fetched", "Cistern starts again"))
                : Optional.ofNullable(failure);
    }

    void fail(CisternException cause) {
        if (failure == null) {
            failure = cause;
        }
    }

    void cancelDownload() {
        download.close();
    }

    /** Ratis keeps its folder locked if it fails to start. */
    void unlockFolder() throws IOException {
        RaftStorage opened = storage;
        if (opened != null) {
            opened.close();
        }
    }

    /** Returns the refusal, which is empty text for a change that was made; nothing once the machine has failed. */
    private Optional<String> apply(TermIndex entry, int size, Supplier<String> change) {
        Snapshot latest = snapshot;
        if (latest != null && entry.getIndex() <= latest.index()) {
            return Optional.of("");
        }
        return unlessFailed(() -> {
            if (entry.getTerm() != term) {
                term = entry.getTerm();
                reassembly.clear();
                state.changeLeader();
            }
            String refusal = change.get();
            boolean isBoundary = reassembly.isEmpty() && !state.isUnfinished();
            boundary = isBoundary ? entry : boundary;
            compaction.add(entry, size, isBoundary);
            markApplied(entry);
            return refusal;
        });
    }

    private synchronized TermIndex install(MemberService.Export export, Path folder) {
        state.install(folder);
        reassembly.clear();
        compaction.clear();
        store(new Snapshot(export.term(), export.index(), state.appliedIndex(), true));
        reloadDue = Deadline.after(RELOAD_TIMEOUT);
        return TermIndex.valueOf(export.term(), export.index());
    }

    private void store(Snapshot next) {
        snapshotFile.write(next);
        snapshot = next;
    }

    private void markApplied(TermIndex entry) {
        setLastAppliedTermIndex(entry);
        releaseWaiters();
    }

    private void releaseWaiters() {
        waiters.headMap(getLastAppliedTermIndex().getIndex(), true)
                .entrySet()
                .removeIf(waiter ->
                        waiter.getValue().complete(true) || waiter.getValue().isDone());
    }

    /**
     * Records a failure, and does no work after one. Ratis must never see an exception: if its thread that applies entries fails while
     * the group is being closed, that thread spins, and the closing never ends.
     */
    private <T> Optional<T> unlessFailed(Supplier<T> work) {
        try {
            return failure == null ? Optional.of(work.get()) : Optional.empty();
        } catch (RuntimeException | Error e) {
            fail(CisternException.of(e));
            return Optional.empty();
        }
    }
}
