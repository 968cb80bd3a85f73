package dev.cistern.storage.mvstore.io;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Deletes a file piece by piece. Freeing 128 MB at once can hold up every sync on its disk for a tenth of a second. */
public final class GradualDeletion {
    private static final long PIECE_BYTES = 4 << 20;
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private GradualDeletion() {}

    /** The name must be one that recovery deletes unread. */
    public static void delete(Path path, BooleanSupplier hurry) throws IOException {
        if (hasNoOtherName(path)) {
            try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
                for (long size = file.length() - PIECE_BYTES; size > 0 && !hurry.getAsBoolean(); size -= PIECE_BYTES) {
                    file.setLength(size);
                    LockSupport.parkNanos(PAUSE_NANOS);
                }
            }
        }
        Files.delete(path);
    }

    /** A hard link may be somebody's backup, and a symbolic one may lead to it. */
    private static boolean hasNoOtherName(Path path) throws IOException {
        return path.getFileSystem().supportedFileAttributeViews().contains("unix")
                && !Files.isSymbolicLink(path)
                && Integer.valueOf(1).equals(Files.getAttribute(path, "unix:nlink"));
    }
}
