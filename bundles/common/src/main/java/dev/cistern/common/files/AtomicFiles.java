package dev.cistern.common.files;

import static java.util.Objects.requireNonNull;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;

/** Replaces files so that a crash leaves either the old contents or the new. An interrupt does not abort a call. */
public final class AtomicFiles {
    private AtomicFiles() {}

    /** Replaces a file with one that only its owner can read, and syncs the file and its folder. */
    public static void write(Path file, byte[] contents) throws IOException {
        Path temporary = file.resolveSibling(file.getFileName() + ".tmp");
        Files.deleteIfExists(temporary);
        if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Files.createFile(
                    temporary, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        }
        try (FileOutputStream out = new FileOutputStream(temporary.toFile())) {
            out.write(contents);
            out.getFD().sync();
        }
        rename(temporary, file);
    }

    /** Renames a file atomically, and syncs its folder. The caller must have synced the file's contents. */
    public static void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        syncFolderOf(to);
    }

    /** Makes the creation, renaming or removal of a file or folder durable. */
    public static void syncFolderOf(Path entry) throws IOException {
        try (FileChannel folder =
                FileChannel.open(requireNonNull(entry.toAbsolutePath().getParent()))) {
            folder.force(true);
        } catch (ClosedByInterruptException e) {
            Thread.interrupted();
            try {
                syncFolderOf(entry);
            } finally {
                Thread.currentThread().interrupt();
            }
        }
    }
}
