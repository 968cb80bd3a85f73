package dev.cistern.common.files;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Copies files into a backup, and shares the unchanged ones with the previous backup through hard links. */
public final class BackupFiles {
    private BackupFiles() {}

    /** Copies a file that is never changed in place, unless the previous copy has its size and time. Returns the bytes written. */
    public static long copyIfChanged(Path source, Path target, Path previous) throws IOException {
        boolean unchanged = Files.exists(previous)
                && Files.size(previous) == Files.size(source)
                && Files.getLastModifiedTime(previous).toMillis()
                        == Files.getLastModifiedTime(source).toMillis();
        return unchanged ? share(previous, target) : copy(source, target);
    }

    /** Copies a file with its permissions and time, and syncs the copy. Returns the bytes written. */
    public static long copy(Path source, Path target) throws IOException {
        Files.copy(source, target, StandardCopyOption.COPY_ATTRIBUTES, StandardCopyOption.REPLACE_EXISTING);
        try (FileChannel written = FileChannel.open(target)) {
            written.force(true);
            return written.size();
        }
    }

    /** Takes over a file of the previous backup. Returns the bytes written, which are none unless links are not supported there. */
    public static long share(Path previous, Path target) throws IOException {
        try {
            Files.createLink(target, previous);
            return 0;
        } catch (FileSystemException | UnsupportedOperationException noLinks) {
            return copy(previous, target);
        }
    }
}
