package dev.cistern.storage.mvstore.disk;

import dev.cistern.api.CisternException;
import dev.cistern.api.files.AtomicFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A segment's file, opened when it is needed. A read holds the monitor, so the file closes after its last reader. */
public final class Segment {
    private static final String DRAFT_SUFFIX = ".tmp";

    private final Path path;
    private boolean writable;
    private @Nullable SegmentFile file;
    private boolean recentlyRead;
    private boolean retired;

    Segment(Path path, boolean writable) {
        this.path = path;
        this.writable = writable;
    }

    /** Makes a file that appears under its name only once it is whole and synced. */
    static void create(Path path, Consumer<SegmentFile> contents) {
        Path draft = path.resolveSibling(path.getFileName() + DRAFT_SUFFIX);
        try {
            try {
                SegmentFile file = SegmentFile.open(draft, true);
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
            throw e instanceof CisternException known ? known : Faults.unwritable(path, e);
        }
    }

    static boolean isDraft(Path path) {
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
    synchronized @Nullable Block blockAt(long offset) {
        return retired ? null : read(open -> open.blockAt(offset));
    }

    public synchronized <T> T read(Function<SegmentFile, T> query) {
        recentlyRead = true;
        try {
            return query.apply(open());
        } catch (RuntimeException e) {
            throw Faults.unreadable(path, e);
        }
    }

    /** Changes the file without holding up readers. After a failure it is reopened at its last commit. */
    public void write(Consumer<SegmentFile> change) {
        SegmentFile open = read(Function.identity());
        boolean done = false;
        try {
            change.accept(open);
            done = true;
        } catch (RuntimeException e) {
            throw Faults.unwritable(path, e);
        } finally {
            if (!done) {
                close();
            }
        }
    }

    synchronized void seal() {
        writable = false;
    }

    synchronized void closeIfIdle() {
        if (!writable && !recentlyRead) {
            close();
        }
        recentlyRead = false;
    }

    synchronized void retire() {
        retired = true;
        close();
    }

    private synchronized void close() {
        if (file != null) {
            file.close();
            file = null;
        }
    }

    private SegmentFile open() {
        if (retired) {
            throw Faults.closed();
        }
        if (file == null || file.isClosed()) {
            // MVStore would make a new store of a missing or empty file.
            if (sizeBytes() == 0) {
                throw Faults.damaged(path, "it is missing or empty");
            }
            file = SegmentFile.open(path, writable);
        }
        return file;
    }
}
