package dev.cistern.storage.mvstore.io;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Deletes a file by truncating it in steps. Freeing 128 MB at once can delay every sync on the same disk by a tenth of
 * a second.
 */
public final class GradualDeletion {
    private static final long STEP_BYTES = 4 << 20;
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private GradualDeletion() {}

    /**
     * Deletes a file. A crash may leave the file truncated, so it must have a name that recovery deletes unread.
     *
     * @param skipPauses once this is true, the rest of the file is deleted at once
     */
    public static void delete(Path path, BooleanSupplier skipPauses) throws IOException {
        if (hasNoLinks(path)) {
            try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
                for (long size = file.length() - STEP_BYTES;
                        size > 0 && !skipPauses.getAsBoolean();
                        size -= STEP_BYTES) {
                    file.setLength(size);
                    LockSupport.parkNanos(PAUSE_NANOS);
                }
            }
        }
        Files.delete(path);
    }

    /** Truncating a file that has a hard link, or is a symbolic link, could destroy someone's backup. */
    private static boolean hasNoLinks(Path path) throws IOException {
        return path.getFileSystem().supportedFileAttributeViews().contains("unix")
                && !Files.isSymbolicLink(path)
                && Integer.valueOf(1).equals(Files.getAttribute(path, "unix:nlink"));
    }
}
