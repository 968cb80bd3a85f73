package dev.cistern.cluster.raft;

import java.nio.file.Path;

/**
 * A Raft snapshot. It has no data of its own: it says that the replicated state durably reflects every entry up to an index.
 *
 * @param stateIndex the state's {@link ReplicatedState#appliedIndex} at that time, which reveals a state that has since been lost
 * @param replacesLog whether it was just installed, so that Ratis has yet to drop the older entries
 */
record Snapshot(long term, long index, long stateIndex, boolean replacesLog) {
    static CheckedFile<Snapshot> fileIn(Path groupFolder) {
        return new CheckedFile<>(groupFolder.resolve("sm").resolve("snapshot"), Snapshot.class);
    }
}
