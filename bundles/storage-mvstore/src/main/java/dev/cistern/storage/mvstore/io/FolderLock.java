package dev.cistern.storage.mvstore.io;

import dev.cistern.api.CisternException;
import dev.cistern.common.files.AtomicFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps a second process out of a log's folder. The system frees the lock when its process dies. */
public final class FolderLock implements AutoCloseable {
    /** Closing any descriptor of a file drops the process's lock on it, so a second opener must not get that far. */
    private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

    private final Path folder;
    private final RandomAccessFile file;

    private FolderLock(Path folder, RandomAccessFile file) {
        this.folder = folder;
        this.file = file;
    }

    /** Makes the folder if need be, and locks it. */
    public static FolderLock acquire(Path folder) {
        try {
            Path real = Files.createDirectories(folder).toRealPath();
            AtomicFiles.syncFolderOf(real);
            FolderLock lock = HELD_HERE.add(real) ? tryLock(real) : null;
            if (lock == null) {
                throw CisternException.fatal(
                        "The log in " + folder + " is in use by another Cistern",
                        "Stop that one, or give each installation its own CISTERN_DATA; then start the store");
            }
            return lock;
        } catch (IOException e) {
            throw StorageErrors.unwritable(folder, e);
        }
    }

    private static @Nullable FolderLock tryLock(Path folder) throws IOException {
        FolderLock lock = null;
        try {
            RandomAccessFile file = new RandomAccessFile(folder.resolve("lock").toFile(), "rw");
            if (file.getChannel().tryLock() == null) {
                file.close();
            } else {
                lock = new FolderLock(folder, file);
            }
            return lock;
        } finally {
            if (lock == null) {
                HELD_HERE.remove(folder);
            }
        }
    }

    public Path folder() {
        return folder;
    }

    /** Deletes the folder, which first loses its name, and frees the lock. */
    public void deleteFolder() {
        Path doomed = folder.resolveSibling("." + folder.getFileName() + ".deleted");
        try (FolderLock held = this) {
            deleteFlat(doomed);
            AtomicFiles.rename(held.folder, doomed);
            deleteFlat(doomed);
        } catch (IOException e) {
            throw StorageErrors.unwritable(folder, e);
        }
    }

    private static void deleteFlat(Path folder) throws IOException {
        if (Files.exists(folder)) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
                for (Path file : files) {
                    Files.delete(file);
                }
            }
            Files.delete(folder);
        }
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw StorageErrors.unwritable(folder, e);
        } finally {
            HELD_HERE.remove(folder);
        }
    }
}
