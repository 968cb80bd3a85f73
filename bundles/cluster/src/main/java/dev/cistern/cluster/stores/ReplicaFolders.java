package dev.cistern.cluster.stores;

import dev.cistern.api.cluster.Cluster;
import dev.cistern.cluster.raft.CheckedFile;
import dev.cistern.cluster.raft.RaftNode;
import dev.cistern.common.files.AtomicFiles;
import dev.cistern.common.files.Folders;
import dev.cistern.common.files.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The folders of the logs on this member, and a mark for each that says which group it is a copy of. Only a marked log is ever
 * deleted. Any other is the user's own, and is set aside if it is in the way.
 */
record ReplicaFolders(Path data, RaftNode raft) {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaFolders.class);

    Path logOf(String store) {
        return data.resolve(store);
    }

    boolean hasLog(String store) {
        return !list(logOf(store)).isEmpty();
    }

    boolean hasUnmarkedLog() {
        return list(data).stream()
                .anyMatch(name -> Files.exists(logOf(name).resolve("manifest"))
                        && groupOf(name).isEmpty());
    }

    List<String> markedStores() {
        return list(marks()).stream().filter(name -> !name.endsWith(".tmp")).toList();
    }

    Optional<UUID> groupOf(String store) {
        return markOf(store).read();
    }

    void mark(String store, UUID group) {
        markOf(store).write(group);
    }

    /** Deletes the Raft log and the mark of a store whose log is gone. */
    void forget(String store) {
        groupOf(store).ifPresent(group -> LocalFiles.deleteTree(raft.folderOf(group)));
        LocalFiles.deleteTree(markOf(store).path());
    }

    void setAside(String store) {
        Path target = data.resolve("replaced." + store + "." + System.currentTimeMillis());
        try {
            AtomicFiles.rename(logOf(store), target);
        } catch (IOException e) {
            throw LocalFiles.unusable(logOf(store), e);
        }
        LOG.warn(
                "Store {}: the cluster has its own log for this store, so the one that was here is now in {}",
                store,
                target);
    }

    private Path marks() {
        return data.resolve(Cluster.FOLDER).resolve("replicas");
    }

    private CheckedFile<UUID> markOf(String store) {
        return new CheckedFile<>(marks().resolve(store), UUID.class);
    }

    private static List<String> list(Path folder) {
        try {
            return Folders.listNames(folder);
        } catch (IOException e) {
            throw LocalFiles.unusable(folder, e);
        }
    }
}
