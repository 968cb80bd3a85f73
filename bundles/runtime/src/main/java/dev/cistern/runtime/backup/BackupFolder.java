package dev.cistern.runtime.backup;

import dev.cistern.api.CisternException;
import dev.cistern.common.files.AtomicFiles;
import dev.cistern.common.files.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A folder that holds one complete backup at any moment, once it has had one. {@code bin/restore} reads this layout.
 *
 * <pre>
 * cistern-backup   marks the folder, so that no other folder's etc/ and stores/ are ever replaced
 * etc/, stores/    the backup
 * next/            a backup that is being written, with its own etc/ and stores/
 * ready/           a complete backup that is being moved into place; what is still in it supersedes the above
 * </pre>
 */
record BackupFolder(Path path) {
    static final String ETC = "etc";
    static final String STORES = "stores";
    private static final String MARKER = "cistern-backup";

    /** Clears what an interrupted backup has left, and returns an empty folder for the new one. */
    Path begin() throws IOException {
        if (!Files.exists(path.resolve(MARKER))) {
            if (Folders.listNames(path).stream().anyMatch(name -> !name.equals("lost+found"))) {
                throw CisternException.invalid(
                        path + " is not empty, and holds no backup", "Give an empty or new folder");
            }
            Files.createFile(Files.createDirectories(path).resolve(MARKER));
        }
        moveIntoPlace();
        Folders.deleteTree(path.resolve("next"));
        return Files.createDirectory(path.resolve("next"));
    }

    /** Replaces the previous backup by the new one, whose files must have been synced. Returns the new one's size. */
    long commit() throws IOException {
        long bytes = 0;
        try (Stream<Path> entries = Files.walk(path.resolve("next"))) {
            for (Path entry : entries.toList()) {
                if (Files.isDirectory(entry)) {
                    AtomicFiles.syncFolderOf(entry.resolve("."));
                } else {
                    bytes += Files.size(entry);
                }
            }
        }
        AtomicFiles.rename(path.resolve("next"), path.resolve("ready"));
        moveIntoPlace();
        return bytes;
    }

    /** Frees the space of a backup that has failed. */
    void discardUnfinished() throws IOException {
        Folders.deleteTree(path.resolve("next"));
    }

    private void moveIntoPlace() throws IOException {
        Path ready = path.resolve("ready");
        for (String part : List.of(STORES, ETC)) {
            if (Files.exists(ready.resolve(part))) {
                Folders.deleteTree(path.resolve(part));
                AtomicFiles.rename(ready.resolve(part), path.resolve(part));
            }
        }
        Files.deleteIfExists(ready);
    }
}
