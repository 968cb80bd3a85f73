package dev.cistern.storage.mvstore.write;

import static java.util.Objects.requireNonNull;

import dev.cistern.common.memory.MemoryBudget;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.segment.Block;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Holds the log's visible end, and caches the newest blocks for all consumers that are caught up. Thread-safe. */
public final class TailCache {
    private static final long MAX_BYTES = 2 << 20;
    private static final int MAX_BLOCKS = 1024;

    private final NavigableMap<Long, Block> blocks = new ConcurrentSkipListMap<>();
    private final MemoryBudget.Account memory = MemoryBudget.SHARED.openSpillableAccount();
    private long bytes;
    private volatile long nextOffset;
    private volatile boolean closed;

    public long nextOffset() {
        return nextOffset;
    }

    /** Returns the cached block that contains an offset; null if it is not cached. */
    public @Nullable Block blockAt(long offset) {
        Map.Entry<Long, Block> floor = blocks.floorEntry(offset);
        return floor == null || offset >= floor.getValue().nextOffset() ? null : floor.getValue();
    }

    /** Blocks until an offset is visible, and returns false if the timeout elapses first. */
    public synchronized boolean await(long offset, Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (nextOffset <= offset) {
            checkOpen();
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                return false;
            }
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        return true;
    }

    public void checkOpen() {
        if (closed) {
            throw StorageErrors.closed();
        }
    }

    public synchronized void close() {
        closed = true;
        blocks.clear();
        memory.close();
        notifyAll();
    }

    /** Evicts the oldest blocks while the cache exceeds its own limits or the shared memory budget. */
    public synchronized void trim() {
        while (!blocks.isEmpty() && (bytes > MAX_BYTES || blocks.size() > MAX_BLOCKS || memory.isOverBudget())) {
            addBytes(-requireNonNull(blocks.pollFirstEntry()).getValue().sizeBytes());
        }
    }

    synchronized void publish(List<Block> newest, long end) {
        for (Block block : newest) {
            blocks.put(block.firstOffset(), block);
            addBytes(block.sizeBytes());
        }
        trim();
        nextOffset = end;
        notifyAll();
    }

    private void addBytes(long change) {
        bytes += change;
        memory.add(change);
    }
}
