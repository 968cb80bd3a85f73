package dev.cistern.common.files;

import dev.cistern.api.CisternException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Reads and changes Cistern's small files, and reports an I/O error as a transient failure that names the file. */
public final class LocalFiles {
    /** The limit on a settings file that an administrator writes. */
    public static final int MAX_SETTINGS_BYTES = 256 << 10;

    private LocalFiles() {}

    /** Empty if the file does not exist. */
    public static Optional<byte[]> read(Path file) {
        return read(file, Integer.MAX_VALUE);
    }

    /** Reads the start of a file. Empty if the file does not exist. */
    public static Optional<byte[]> read(Path file, int maxBytes) {
        try (InputStream in = new FileInputStream(file.toFile())) {
            return Optional.of(in.readNBytes(maxBytes));
        } catch (IOException e) {
            if (Files.notExists(file)) {
                return Optional.empty();
            }
            throw unusable(file, e);
        }
    }

    /** Replaces a file {@linkplain AtomicFiles#write atomically}. */
    public static void write(Path file, byte[] contents) {
        try {
            AtomicFiles.write(file, contents);
        } catch (IOException e) {
            throw unusable(file, e);
        }
    }

    /** Deletes a file durably, if it exists. */
    public static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
            AtomicFiles.syncFolderOf(file);
        } catch (IOException e) {
            throw unusable(file, e);
        }
    }

    /** Deletes a file, or a folder with all that it holds. */
    public static void deleteTree(Path path) {
        try {
            Folders.deleteTree(path);
        } catch (IOException e) {
            throw unusable(path, e);
        }
    }

    /** Empty if the folder does not exist. */
    public static List<String> list(Path folder) {
        try {
            return Folders.listNames(folder);
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    public static CisternException unusable(Path path, Exception cause) {
        return CisternException.retry(
                        "Cannot use " + path + ": " + cause, "Check its permissions and the disk's free space")
                .because(cause);
    }
}
