package dev.cistern.rows.db;

import dev.cistern.api.CisternException;
import dev.cistern.common.files.AtomicFiles;
import dev.cistern.common.files.BackupFiles;
import dev.cistern.common.files.Folders;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The folder of a store's kept rows.
 *
 * <pre>
 * checkpoint-N/   the only durable state; it never changes, and the highest N wins
 * work/           the open database, which starts as hard links to the checkpoint's files
 * backup/         hard links to a checkpoint's files, while a backup copies them
 * </pre>
 *
 * The open database runs ahead of the log's last sync, so after a crash it is worthless and is made anew from the
 * checkpoint. Only one thread at a time may change the folder.
 */
public record Checkpoints(Path folder, RocksSettings settings) {
    private static final String PREFIX = "checkpoint-";

    public boolean exists() {
        return latest() > 0;
    }

    /** Opens a working copy of the latest checkpoint, or an empty database if there is none. */
    public RowDatabase open() {
        try {
            long latest = latest();
            deleteAllBut(latest);
            Path work = Files.createDirectories(folder.resolve("work"));
            if (latest > 0) {
                copy(folder.resolve(PREFIX + latest), work);
            }
            return new RowDatabase(work, settings);
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    /** Replaces the checkpoint by the database's current entries. */
    public void write(RowDatabase db) {
        try {
            long previous = latest();
            Path next = folder.resolve(PREFIX + (previous + 1));
            db.checkpointTo(next);
            AtomicFiles.syncFolderOf(next);
            Folders.deleteTree(folder.resolve(PREFIX + previous));
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    /** Links the latest checkpoint's files into a new folder, where the next checkpoint leaves them alone. Empty if there is none. */
    public Optional<Path> pin() {
        try {
            long latest = latest();
            if (latest == 0) {
                return Optional.empty();
            }
            Path pinned = folder.resolve("backup");
            Folders.deleteTree(pinned);
            linkAll(folder.resolve(PREFIX + latest), Files.createDirectory(pinned));
            return Optional.of(pinned);
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    /** Makes a pinned checkpoint the only one of another folder, and releases it. Returns the bytes written. Any thread may call it. */
    public static long backUp(Path pinned, Path target, Path previous) {
        String first = PREFIX + 1;
        try {
            try (Stream<Path> files = Files.list(pinned)) {
                Path checkpoint = Files.createDirectories(target.resolve(first));
                long bytes = 0;
                for (Path file : files.toList()) {
                    bytes += BackupFiles.copyIfChanged(
                            file,
                            checkpoint.resolve(file.getFileName()),
                            previous.resolve(first).resolve(file.getFileName()));
                }
                return bytes;
            } finally {
                Folders.deleteTree(pinned);
            }
        } catch (IOException e) {
            throw unusable(target, e);
        }
    }

    /** Links the latest checkpoint's files into an empty folder. */
    public void export(Path target) {
        try {
            linkAll(folder.resolve(PREFIX + latest()), target);
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    /** Makes the synced files of another folder the latest checkpoint. The database must be closed. */
    public void install(Path exported) {
        try {
            Path incoming = folder.resolve("incoming");
            Folders.deleteTree(incoming);
            linkAll(exported, Files.createDirectories(incoming));
            AtomicFiles.syncFolderOf(incoming.resolve("CURRENT"));
            AtomicFiles.rename(incoming, folder.resolve(PREFIX + (latest() + 1)));
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    /** Deletes the working copy, which must be closed. */
    public void deleteWork() {
        try {
            deleteAllBut(latest());
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    /** Deletes everything. The database must be closed. */
    public void deleteAll() {
        try {
            Folders.deleteTree(folder);
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    /** The size of the working copy, whose files the checkpoint mostly shares. Any thread may ask. */
    public long sizeBytes() {
        return Stream.ofNullable(folder.resolve("work").toFile().listFiles())
                .flatMap(Stream::of)
                .mapToLong(File::length)
                .sum();
    }

    static CisternException unusable(Path folder, Exception cause) {
        return CisternException.retry(
                        "The kept rows in " + folder + " cannot be read or written: " + cause.getMessage(),
                        "Check that disk, its free space and its permissions")
                .because(cause);
    }

    private static void linkAll(Path source, Path target) throws IOException {
        for (String name : Folders.listNames(source)) {
            BackupFiles.share(source.resolve(name), target.resolve(name));
        }
    }

    /** Table files never change, so they are linked. The database would append to the others. */
    private static void copy(Path checkpoint, Path work) throws IOException {
        for (String name : Folders.listNames(checkpoint)) {
            if (name.endsWith(".sst")) {
                Files.createLink(work.resolve(name), checkpoint.resolve(name));
            } else {
                Files.copy(checkpoint.resolve(name), work.resolve(name));
            }
        }
    }

    private void deleteAllBut(long checkpoint) throws IOException {
        for (String name : Folders.listNames(folder)) {
            if (!name.equals(PREFIX + checkpoint)) {
                Folders.deleteTree(folder.resolve(name));
            }
        }
    }

    /** The number of the latest checkpoint, or 0. A checkpoint gets its name only once it is whole. */
    private long latest() {
        try {
            return Folders.listNames(folder).stream()
                    .filter(name -> name.matches(PREFIX + "\\d{1,18}"))
                    .mapToLong(name -> Long.parseLong(name.substring(PREFIX.length())))
                    .max()
                    .orElse(0);
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }
}
