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
 * Keeps disk space available for the small writes that must succeed on a full disk: consumers' offsets, and the
 * manifest, which retention replaces before it can delete anything. Capture pauses before the disk is full. In case
 * other programs fill the disk, a reserve file holds space that can be freed on demand. Thread-safe.
 */
public final class DiskSpace {
    private static final Logger LOG = LoggerFactory.getLogger(DiskSpace.class);
    private static final long MAX_HEADROOM_BYTES = 64 << 20;
    private static final int HEADROOM_DIVISOR = 16;
    private static final int RESERVE_BYTES = 1 << 20;
    private static final int STEP_BYTES = 16 << 10;

    private final File folder;
    private final File reserve;

    public DiskSpace(Path folder) {
        this.folder = folder.toFile();
        reserve = folder.resolve("reserve").toFile();
    }

    /** Throws a transient failure if the disk is too full for capture to continue. */
    public void requireHeadroom() {
        if (!hasHeadroom()) {
            throw CisternException.retry(
                    "The disk of " + folder + " is full, so capture is paused",
                    "Make room or lower retention.size; capture resumes automatically once more than "
                            + (headroomBytes() >> 20) + " MB are free");
        }
    }

    public boolean hasHeadroom() {
        long free = folder.getUsableSpace();
        return free >= MAX_HEADROOM_BYTES || free >= headroomBytes();
    }

    public boolean hasSpaceFor(long bytes) {
        return folder.getUsableSpace() > bytes + RESERVE_BYTES;
    }

    /**
     * Runs a write. While the write fails, frees ever more of the reserve and retries. The reserve is refilled
     * immediately afterwards, so that other programs cannot take the space.
     */
    public void withReserve(Runnable write) {
        try {
            write.run();
        } catch (CisternException e) {
            retryUsingReserve(write, e);
        }
    }

    private long headroomBytes() {
        return Math.min(MAX_HEADROOM_BYTES, folder.getTotalSpace() / HEADROOM_DIVISOR);
    }

    private synchronized void retryUsingReserve(Runnable write, CisternException first) {
        CisternException failure = first;
        try {
            for (long bytes = STEP_BYTES;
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
        // Random bytes, because some file systems allocate no space for zeros.
        byte[] randomBytes = new byte[STEP_BYTES];
        try (RandomAccessFile file = new RandomAccessFile(reserve, "rw")) {
            file.seek(file.length());
            while (file.length() < RESERVE_BYTES) {
                ThreadLocalRandom.current().nextBytes(randomBytes);
                file.write(randomBytes);
            }
        } catch (IOException e) {
            LOG.debug("{} cannot be refilled until the disk has free space", reserve, e);
        }
    }
}
