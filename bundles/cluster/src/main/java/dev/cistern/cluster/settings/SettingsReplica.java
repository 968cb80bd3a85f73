package dev.cistern.cluster.settings;

import dev.cistern.cluster.raft.CheckedFile;
import dev.cistern.cluster.raft.ReplicatedState;
import dev.cistern.cluster.transport.Json;
import dev.cistern.cluster.transport.Member;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * This member's copy of the {@link SharedState}, in one file and in {@code etc/}. Each change goes to {@code etc/} first: after a
 * crash it then looks like an edit that makes the same change, and not like one that undoes it. Thread-safe.
 */
final class SettingsReplica implements ReplicatedState {
    private static final String FILE_NAME = "settings";

    private final CheckedFile<SharedState> file;
    private final EtcMirror mirror;
    private final Reloads reloads;
    private final Set<String> changedFiles = new TreeSet<>();
    private final String self;
    private volatile @Nullable SharedState state;

    SettingsReplica(Path folder, Path etc, String self, Reloads reloads) {
        this.reloads = reloads;
        this.self = self;
        file = fileIn(folder);
        mirror = new EtcMirror(etc, changedFiles::add);
        state = file.read().orElse(null);
    }

    /** Empty until this member has founded or joined a cluster. */
    Optional<SharedState> state() {
        return Optional.ofNullable(state);
    }

    /** Starts a new cluster, whose files are this member's. */
    synchronized void found(List<Member> members) {
        SortedMap<String, String> addresses = new TreeMap<>();
        members.forEach(member -> addresses.put(member.name(), member.address()));
        publish(
                new SharedState(UUID.randomUUID(), 0, addresses, mirror.readAll(), new TreeMap<>(), new TreeMap<>()),
                true);
    }

    @Override
    public long appliedIndex() {
        return state().map(SharedState::index).orElse(-1L);
    }

    @Override
    public synchronized String apply(long index, byte[] encoded) {
        SharedState before = state().orElseThrow();
        if (index <= before.index()) {
            return "";
        }
        Change change = Json.read(encoded, Change.class);
        SharedState after = before.copyAt(index);
        String refusal = change.applyTo(after);
        mirror.apply(before.files(), after.files());
        publish(
                after,
                !(change instanceof Change.WriteFile write && write.writer().equals(self)));
        return refusal;
    }

    @Override
    public void export(long from, Path target) {
        fileIn(target).write(state().orElseThrow());
    }

    @Override
    public synchronized void install(Path exported) {
        SharedState received = fileIn(exported).read().orElseThrow();
        if (received.index() > appliedIndex()) {
            mirror.apply(state().map(SharedState::files).orElseGet(TreeMap::new), received.files());
            if (state == null && mirror.belongsTo(received.cluster())) {
                mirror.dropUnknown(received.files());
            }
            publish(received, true);
        }
    }

    /** The change that brings a single machine's files into the cluster; empty once that has been done. */
    synchronized Optional<Change> pendingImport() {
        return state().filter(joined -> !mirror.belongsTo(joined.cluster()))
                .map(joined -> new Change.ImportFiles(mirror.readAll()));
    }

    synchronized void finishImport() {
        SharedState current = state().orElseThrow();
        mirror.dropUnknown(current.files());
        mirror.markAsOf(current.cluster());
        reloadChangedFiles(true);
    }

    synchronized List<Change> findEdits() {
        List<Change> edits = mirror.findEdits(state().orElseThrow().files());
        reloadChangedFiles(true);
        return edits;
    }

    private void publish(SharedState next, boolean isFromOthers) {
        file.write(next);
        state = next;
        reloadChangedFiles(isFromOthers);
    }

    private void reloadChangedFiles(boolean isFromOthers) {
        changedFiles.stream().filter(SharedFiles::needsReload).forEach(name -> reloads.start(name, isFromOthers));
        changedFiles.clear();
    }

    private static CheckedFile<SharedState> fileIn(Path folder) {
        return new CheckedFile<>(folder.resolve(FILE_NAME), SharedState.class);
    }
}
