package dev.cistern.storage.mvstore.io;

import dev.cistern.api.CisternException;
import java.io.FileNotFoundException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVStoreException;

/** What storage tells people when a file lets it down. */
public final class StorageErrors {
    /** The format of every file of a log. */
    public static final int FORMAT_VERSION = 1;

    private static final Set<Integer> DAMAGE_CODES =
            Set.of(DataUtils.ERROR_FILE_CORRUPT, DataUtils.ERROR_CHUNK_NOT_FOUND);

    private StorageErrors() {}

    public static CisternException damaged(Path file, String how) {
        return new CorruptFileException(file, how);
    }

    public static CisternException unwritable(Path path, Throwable failure) {
        // A write reads the pages that it changes, and so may be the first to meet damage.
        if (CisternException.rootOf(failure) instanceof MVStoreException root
                && DAMAGE_CODES.contains(root.getErrorCode())) {
            return unreadable(path, failure);
        }
        if (CisternException.rootOf(failure) instanceof OutOfMemoryError) {
            return CisternException.retry(
                            "The heap ran out while " + path + " was written",
                            "Raise JAVA_MAX_MEM if this happens again")
                    .because(failure);
        }
        return CisternException.retry(
                        "Cannot write to " + path + ": " + CisternException.rootOf(failure),
                        "Check that disk's free space and the folder's permissions")
                .because(failure);
    }

    public static CisternException closed() {
        return CisternException.retry("The store's log is closed", "Try again once it is open");
    }

    public static CisternException unreadable(Path file, Throwable failure) {
        return unreadable(file, "", failure);
    }

    /** The place comes before the cause. */
    public static CisternException unreadable(Path file, String place, Throwable failure) {
        if (failure instanceof CisternException known) {
            return known;
        }
        Throwable root = CisternException.rootOf(failure);
        if (root instanceof OutOfMemoryError) {
            return CisternException.of(root);
        }
        if ((root instanceof FileNotFoundException || root instanceof FileSystemException) && !Files.notExists(file)) {
            return CisternException.retry(
                            "Cannot open " + file + ": " + root, "Check its permissions and the limit on open files")
                    .because(failure);
        }
        String how = root instanceof IllegalStateException ? root.getMessage() : root.toString();
        return damaged(file, place + how).because(failure);
    }

    /** Lets a person break off a walk through a whole log. */
    public static void checkNotInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw CisternException.retry("Reading the log was interrupted", "Run the command again");
        }
    }

    public static void checkVersion(Path file, int version) {
        if (version != FORMAT_VERSION) {
            throw CisternException.fatal(
                    file + " has format version " + version + ", and this release reads version " + FORMAT_VERSION,
                    "Use the release of Cistern that wrote it, or a later one");
        }
    }
}
