package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableSchema;
import dev.cistern.common.files.AtomicFiles;
import dev.cistern.common.files.BackupFiles;
import dev.cistern.storage.mvstore.io.GradualDeletion;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.io.UninterruptibleFilePath;
import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A segment whose file is opened on demand. Thread-safe: a read holds the monitor, so the file cannot be closed during
 * a read. Only one thread may write at a time.
 */
public final class Segment implements AutoCloseable {
    private static final String TEMPORARY_SUFFIX = ".tmp";

    private final Path path;
    private final String mvStoreName;
    private AccessMode access;
    private @Nullable SegmentFile file;
    private boolean recentlyRead;
    private boolean closed;
    private long writtenBytes;

    Segment(Path path, AccessMode access) {
        this(path, UninterruptibleFilePath.nameOf(path), access);
    }

    public Segment(Path path, String mvStoreName, AccessMode access) {
        this.mvStoreName = mvStoreName;
        this.path = path;
        this.access = access;
    }

    /** Returns a read-only instance that shares no cache with the open log. */
    public static Segment openReadOnly(Path folder, SegmentInfo info) {
        return new Segment(folder.resolve(info.fileName()), AccessMode.READ);
    }

    /** Creates a segment file, which appears under its final name only once it is complete and synced. */
    public static void create(Path path, Consumer<SegmentFile> contents) {
        Path temporary = temporaryPathOf(path);
        try {
            try {
                Files.deleteIfExists(temporary);
                try (SegmentFile file = SegmentFile.open(UninterruptibleFilePath.nameOf(temporary), AccessMode.WRITE)) {
                    contents.accept(file);
                }
                AtomicFiles.rename(temporary, path);
            } finally {
                Files.deleteIfExists(temporary);
            }
        } catch (IOException | RuntimeException e) {
            throw e instanceof CisternException known ? known : StorageErrors.unwritable(path, e);
        }
    }

    /** Returns a file's size, or -1 if the file is missing. Any other error is thrown. */
    public static long sizeOf(Path file) {
        try {
            return Files.size(file);
        } catch (NoSuchFileException e) {
            return -1;
        } catch (IOException e) {
            throw StorageErrors.unreadable(file, e);
        }
    }

    public static boolean isTemporary(Path path) {
        return path.toString().endsWith(TEMPORARY_SUFFIX);
    }

    public Path path() {
        return path;
    }

    public long sizeBytes() {
        return path.toFile().length();
    }

    public Checkpoint checkpoint() {
        return read(open -> open.checkpoint(path));
    }

    /** Returns the block that contains an offset; null if the segment was closed after the caller looked it up. */
    public @Nullable Block blockAt(long offset) {
        Supplier<Block> stored;
        synchronized (this) {
            if (closed) {
                return null;
            }
            stored = read(open -> translatingErrorsAt(offset, () -> open.blockFrom(offset)));
        }
        // Decode outside the monitor, so that several readers can decompress in parallel.
        return translatingErrorsAt(offset, () -> {
            Block block = stored.get();
            if (offset >= block.nextOffset()) {
                throw new IllegalStateException("the records are missing");
            }
            return block;
        });
    }

    /** Returns null if the segment was closed after the caller looked it up. */
    synchronized @Nullable Collection<TableSchema> schemas() {
        if (closed) {
            return null;
        }
        boolean wasOpen = file != null;
        Collection<TableSchema> schemas = read(SegmentFile::schemas);
        if (!wasOpen) {
            closeIfSealed();
        }
        return schemas;
    }

    public synchronized <T> T read(Function<SegmentFile, T> query) {
        recentlyRead = true;
        try {
            SegmentFile open = open();
            try {
                return query.apply(open);
            } catch (RuntimeException e) {
                // A failed write, for example on a full disk, closes the file during a read. Reopen it and retry.
                if (!open.isClosed()) {
                    throw e;
                }
                return query.apply(open());
            }
        } catch (RuntimeException e) {
            throw StorageErrors.unreadable(path, e);
        }
    }

    /** Changes the file without blocking readers. After a failure, the file is reopened at its last commit. */
    public void write(Consumer<SegmentFile> change) {
        // Writes to an open file succeed even after it was deleted or truncated. Acknowledging such a write would let
        // the source discard the only copy of the changes.
        long size = sizeOf(path);
        if (size < writtenBytes) {
            closeFile();
            throw StorageErrors.corrupt(
                    path, size < 0 ? "it was deleted or unmounted while in use" : "it was truncated while in use");
        }
        SegmentFile open = read(Function.identity());
        boolean done = false;
        try {
            change.accept(open);
            writtenBytes = open.sizeBytes();
            done = true;
        } catch (RuntimeException e) {
            throw StorageErrors.unwritable(path, e);
        } finally {
            if (!done) {
                closeFile();
            }
        }
    }

    /** Makes a synced file this segment's own. It may come from another disk, in which case it is copied. */
    void moveFrom(Path source) {
        try {
            BackupFiles.share(source, temporaryPathOf(path));
            AtomicFiles.rename(temporaryPathOf(path), path);
            Files.delete(source);
        } catch (IOException e) {
            throw StorageErrors.unwritable(path, e);
        }
    }

    /** Makes the segment read-only, and closes the file to free MVStore's write buffers. */
    synchronized void seal() {
        access = AccessMode.READ;
        closeFile();
    }

    synchronized void closeIfSealed() {
        if (access == AccessMode.READ) {
            closeFile();
        }
    }

    synchronized void closeIfIdle() {
        if (!recentlyRead) {
            closeIfSealed();
        }
        recentlyRead = false;
    }

    /** Closes the segment permanently. */
    @Override
    public synchronized void close() {
        closed = true;
        closeFile();
    }

    void delete(BooleanSupplier skipPauses) {
        close();
        try {
            if (Files.exists(path)) {
                GradualDeletion.delete(Files.move(path, temporaryPathOf(path)), skipPauses);
            }
        } catch (IOException e) {
            throw StorageErrors.unwritable(path, e);
        }
    }

    private <T> T translatingErrorsAt(long offset, Supplier<T> query) {
        try {
            return query.get();
        } catch (RuntimeException e) {
            throw StorageErrors.unreadable(path, "at offset " + offset + ", ", e);
        }
    }

    private static Path temporaryPathOf(Path path) {
        return path.resolveSibling(path.getFileName() + TEMPORARY_SUFFIX);
    }

    private synchronized void closeFile() {
        if (file != null) {
            file.close();
            file = null;
        }
    }

    private SegmentFile open() {
        if (closed) {
            throw StorageErrors.closed();
        }
        if (file == null || file.isClosed()) {
            // MVStore would silently initialise a missing or empty file as a new store.
            if (sizeOf(path) <= 0) {
                throw StorageErrors.corrupt(path, "it is missing or empty");
            }
            file = SegmentFile.open(mvStoreName, access);
        }
        return file;
    }
}
