package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.CisternException;
import dev.cistern.common.files.AtomicFiles;
import dev.cistern.storage.mvstore.io.GradualDeletion;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.io.UninterruptibleFilePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A segment's file, opened when it is needed. A read holds the monitor, so the file closes after its last reader. */
public final class Segment implements AutoCloseable {
    private static final String DRAFT_SUFFIX = ".tmp";

    private final Path path;
    private final String mvStoreName;
    private boolean writable;
    private @Nullable SegmentFile file;
    private boolean recentlyRead;
    private boolean retired;
    private long writtenBytes;

    Segment(Path path, boolean writable) {
        this(path, UninterruptibleFilePath.nameOf(path), writable);
    }

    public Segment(Path path, String mvStoreName, boolean writable) {
        this.mvStoreName = mvStoreName;
        this.path = path;
        this.writable = writable;
    }

    /** A view of its own, past the cache of a log that is open. */
    public static Segment toRead(Path folder, SegmentInfo info) {
        return new Segment(folder.resolve(info.fileName()), false);
    }

    /** Makes a file that appears under its name only once it is whole and synced. */
    public static void create(Path path, Consumer<SegmentFile> contents) {
        Path draft = draftOf(path);
        try {
            try {
                Files.deleteIfExists(draft);
                SegmentFile file = SegmentFile.open(UninterruptibleFilePath.nameOf(draft), true);
                try {
                    contents.accept(file);
                } finally {
                    file.close();
                }
                AtomicFiles.rename(draft, path);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException | RuntimeException e) {
            throw e instanceof CisternException known ? known : StorageErrors.unwritable(path, e);
        }
    }

    /** Negative if the file is missing; one that cannot be looked at is not. */
    public static long sizeOf(Path file) {
        try {
            return Files.size(file);
        } catch (NoSuchFileException e) {
            return -1;
        } catch (IOException e) {
            throw StorageErrors.unreadable(file, e);
        }
    }

    public static boolean isDraft(Path path) {
        return path.toString().endsWith(DRAFT_SUFFIX);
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

    /** Null if the segment has been retired since the caller found it. */
    public @Nullable Block blockAt(long offset) {
        Supplier<Block> stored;
        synchronized (this) {
            if (retired) {
                return null;
            }
            stored = read(open -> at(offset, () -> open.blockFrom(offset)));
        }
        // Outside the monitor, so that readers decompress side by side.
        return at(offset, () -> {
            Block block = stored.get();
            if (offset >= block.nextOffset()) {
                throw new IllegalStateException("the records are missing");
            }
            return block;
        });
    }

    public synchronized <T> T read(Function<SegmentFile, T> query) {
        recentlyRead = true;
        try {
            SegmentFile open = open();
            try {
                return query.apply(open);
            } catch (RuntimeException e) {
                // A write that fails, as on a full disk, closes the file under its readers.
                if (!open.isClosed()) {
                    throw e;
                }
                return query.apply(open());
            }
        } catch (RuntimeException e) {
            throw StorageErrors.unreadable(path, e);
        }
    }

    /** Changes the file without holding up readers. After a failure it is reopened at its last commit. */
    public void write(Consumer<SegmentFile> change) {
        // An open file takes writes even when it is deleted or cut off, and the source would then free the only copy.
        long size = sizeOf(path);
        if (size < writtenBytes) {
            closeFile();
            throw StorageErrors.damaged(path, size < 0 ? "it has vanished" : "it was cut off while in use");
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

    /** Closing gives back MVStore's write buffers. */
    synchronized void seal() {
        writable = false;
        closeFile();
    }

    synchronized void closeIfSealed() {
        if (!writable) {
            closeFile();
        }
    }

    synchronized void closeIfIdle() {
        if (!recentlyRead) {
            closeIfSealed();
        }
        recentlyRead = false;
    }

    /** Closes it for good. */
    @Override
    public synchronized void close() {
        retired = true;
        closeFile();
    }

    void delete(BooleanSupplier hurry) {
        close();
        try {
            if (Files.exists(path)) {
                GradualDeletion.delete(Files.move(path, draftOf(path)), hurry);
            }
        } catch (IOException e) {
            throw StorageErrors.unwritable(path, e);
        }
    }

    private <T> T at(long offset, Supplier<T> query) {
        try {
            return query.get();
        } catch (RuntimeException e) {
            throw StorageErrors.unreadable(path, "at offset " + offset + ", ", e);
        }
    }

    private static Path draftOf(Path path) {
        return path.resolveSibling(path.getFileName() + DRAFT_SUFFIX);
    }

    private synchronized void closeFile() {
        if (file != null) {
            file.close();
            file = null;
        }
    }

    private SegmentFile open() {
        if (retired) {
            throw StorageErrors.closed();
        }
        if (file == null || file.isClosed()) {
            // MVStore would make a new store of a missing or empty file.
            if (sizeOf(path) <= 0) {
                throw StorageErrors.damaged(path, "it is missing or empty");
            }
            file = SegmentFile.open(mvStoreName, writable);
        }
        return file;
    }
}
