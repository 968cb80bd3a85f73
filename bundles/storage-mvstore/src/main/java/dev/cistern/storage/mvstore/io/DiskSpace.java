package dev.cistern.storage.mvstore.io;

import dev.cistern.api.CisternException;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps room for the small writes that a full disk must not stop: consumers' offsets, and retention, which replaces the
 * manifest before it frees anything. Capture stops short of the disk's end. In case others fill it, a file holds a reserve.
 */
public final class DiskSpace {
    private static final Logger LOG = LoggerFactory.getLogger(DiskSpace.class);
    private static final long MAX_HEADROOM_BYTES = 64 << 20;
    private static final int HEADROOMS_PER_DISK = 16;
    private static final int RESERVE_BYTES = 1 << 20;
    private static final int PIECE_BYTES = 16 << 10;

    private final File folder;
    private final File reserve;

    public DiskSpace(Path folder) {
        this.folder = folder.toFile();
        reserve = folder.resolve("reserve").toFile();
    }

    /** Refuses to let capture use the last of the disk. */
    public void requireHeadroom() {
        long free = folder.getUsableSpace();
        if (free >= MAX_HEADROOM_BYTES) {
            return;
        }
        long headroom = Math.min(MAX_HEADROOM_BYTES, folder.getTotalSpace() / HEADROOMS_PER_DISK);
        if (free < headroom) {
            throw CisternException.retry(
                    "The disk of " + folder + " is full, so capture is paused",
                    "Make room or lower retention.size; capture goes on by itself once more than " + (headroom >> 20)
                            + " MB are free");
        }
    }

    public boolean hasRoomFor(long bytes) {
        return folder.getUsableSpace() > bytes + RESERVE_BYTES;
    }

    /** Runs a write, and while it fails frees more of the reserve for it. Taking that back at once keeps it from others. */
    public void withReserve(Runnable write) {
        try {
            write.run();
        } catch (CisternException e) {
            repeatInReserve(write, e);
        }
    }

    private synchronized void repeatInReserve(Runnable write, CisternException first) {
        CisternException failure = first;
        try {
            for (long bytes = PIECE_BYTES;
                    failure.kind() == CisternException.Kind.TRANSIENT && free(bytes);
                    bytes *= 2) {
                try {
                    write.run();
                    return;
                } catch (CisternException e) {
                    failure = e;
                }
            }
            throw failure;
        } finally {
            fillReserve();
        }
    }

    private boolean free(long bytes) {
        if (reserve.length() == 0) {
            return false;
        }
        try (RandomAccessFile file = new RandomAccessFile(reserve, "rw")) {
            file.setLength(Math.max(0, file.length() - bytes));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** Fills the reserve as far as the disk allows. */
    public synchronized void fillReserve() {
        if (reserve.length() >= RESERVE_BYTES) {
            return;
        }
        // Some file systems store zeros in no space.
        byte[] noise = new byte[PIECE_BYTES];
        try (RandomAccessFile file = new RandomAccessFile(reserve, "rw")) {
            file.seek(file.length());
            while (file.length() < RESERVE_BYTES) {
                ThreadLocalRandom.current().nextBytes(noise);
                file.write(noise);
            }
        } catch (IOException e) {
            LOG.debug("{} stays short until there is room", reserve, e);
        }
    }
}
