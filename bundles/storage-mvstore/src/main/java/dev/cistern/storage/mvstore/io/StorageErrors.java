package dev.cistern.storage.mvstore.io;

import dev.cistern.api.CisternException;
import java.io.FileNotFoundException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVStoreException;

/** Translates I/O and MVStore failures into exceptions with a cause and a remedy. */
public final class StorageErrors {

    private static final Set<Integer> CORRUPTION_CODES =
            Set.of(DataUtils.ERROR_FILE_CORRUPT, DataUtils.ERROR_CHUNK_NOT_FOUND);

    private StorageErrors() {}

    public static CisternException corrupt(Path file, String cause) {
        return new CorruptFileException(file, cause);
    }

    public static CisternException unwritable(Path path, Throwable failure) {
        // A write reads the pages that it changes, so a write may be the first to find corruption.
        Throwable root = CisternException.rootOf(failure);
        if (root instanceof MVStoreException mvStore && CORRUPTION_CODES.contains(mvStore.getErrorCode())) {
            return unreadable(path, failure);
        }
        if (root instanceof OutOfMemoryError) {
            return CisternException.retry(
                            "Cistern ran out of memory while writing " + path,
                            "Raise JAVA_MAX_MEM if this happens again")
                    .because(failure);
        }
        return CisternException.retry(
                        "Cannot write to " + path + ": " + root,
                        "Check that disk's free space and the folder's permissions")
                .because(failure);
    }

    public static CisternException closed() {
        return CisternException.retry("The store's log is closed", "Try again once it is open");
    }

    public static CisternException unreadable(Path file, Throwable failure) {
        return unreadable(file, "", failure);
    }

    /**
     * Classifies a failed read as a lack of memory, a file that cannot be opened, or corruption.
     *
     * @param location text to put before the cause of corruption, such as {@code "at offset 7, "}
     */
    public static CisternException unreadable(Path file, String location, Throwable failure) {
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
        String cause = root instanceof IllegalStateException ? root.getMessage() : root.toString();
        return corrupt(file, location + cause).because(failure);
    }

    /** Lets the user cancel a verification or a repair, which reads the whole log. */
    public static void checkNotInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw CisternException.retry("Reading the log was interrupted", "Run the command again");
        }
    }
}
