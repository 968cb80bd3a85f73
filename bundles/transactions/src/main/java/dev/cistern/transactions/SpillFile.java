package dev.cistern.transactions;

import dev.cistern.api.CisternException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The single file for all spilled chunks of one manager, so that thousands of open transactions need only one file
 * descriptor. Slot sizes are powers of two, and freed slots are reused. The file is scratch space: it is never synced,
 * and never read after a restart. Only the capture thread uses it.
 */
final class SpillFile implements AutoCloseable {
    record Slot(long position, int length, int checksum) {}

    private final Path path;
    private final Map<Long, Deque<Long>> freeByCapacity = new HashMap<>();
    private @Nullable RandomAccessFile file;
    private long end;
    private long slotsInUse;

    SpillFile(Path path) {
        this.path = path;
        // Delete any file that a killed process left behind.
        close();
    }

    Slot write(byte[] data, int length) {
        long capacity = capacity(length);
        Long position = freeSlots(capacity).poll();
        if (position == null) {
            position = end;
            end += capacity;
        }
        try {
            seek(position).write(data, 0, length);
        } catch (IOException e) {
            throw failure(e);
        }
        slotsInUse++;
        return new Slot(position, length, checksum(data, length));
    }

    byte[] read(Slot slot) {
        byte[] data = new byte[slot.length()];
        try {
            seek(slot.position()).readFully(data);
            if (checksum(data, data.length) != slot.checksum()) {
                throw new IOException("wrong checksum at byte " + slot.position());
            }
            return data;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void free(Slot slot) {
        freeSlots(capacity(slot.length())).push(slot.position());
        if (--slotsInUse == 0) {
            close();
        }
    }

    /** Deletes the file to free its disk space. A later write creates a new file. */
    @Override
    public void close() {
        freeByCapacity.clear();
        end = 0;
        try {
            if (file != null) {
                file.close();
                file = null;
            }
            Files.deleteIfExists(path);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private RandomAccessFile seek(long position) throws IOException {
        if (file == null) {
            file = new RandomAccessFile(path.toFile(), "rw");
        }
        file.seek(position);
        return file;
    }

    private Deque<Long> freeSlots(long capacity) {
        return freeByCapacity.computeIfAbsent(capacity, unused -> new ArrayDeque<>());
    }

    private static long capacity(int length) {
        return Long.highestOneBit(2L * Math.max(length, 1) - 1);
    }

    private static int checksum(byte[] data, int length) {
        CRC32C crc = new CRC32C();
        crc.update(data, 0, length);
        return (int) crc.getValue();
    }

    private CisternException failure(IOException cause) {
        return CisternException.retry(
                        "A large transaction cannot be buffered in " + path + ": " + cause.getMessage(),
                        "Check that disk and its free space; the transaction will be read again from the source")
                .because(cause);
    }
}
