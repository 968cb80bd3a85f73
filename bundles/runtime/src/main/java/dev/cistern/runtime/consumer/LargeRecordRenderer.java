package dev.cistern.runtime.consumer;

import dev.cistern.api.bytes.ByteWriter;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps the heap bounded however many consumers read large records. A stream must hold this object's lock to keep a
 * large record in memory, and never holds the lock while it waits for its consumer. It renders the record into a file
 * instead, which all streams at that record share. Thread-safe.
 */
final class LargeRecordRenderer {
    /** Identifies one record in one format. */
    record Key(String logId, String format, long offset) {}

    private final long thresholdBytes;
    private final long maxSpooledBytes;
    private final Map<Key, RecordSpool> spools = new HashMap<>();
    private long spooledBytes;
    private boolean locked;

    LargeRecordRenderer(long thresholdBytes, long maxSpooledBytes) {
        this.thresholdBytes = thresholdBytes;
        this.maxSpooledBytes = maxSpooledBytes;
    }

    boolean isLarge(int bytes) {
        return bytes > thresholdBytes;
    }

    /** Waits until the lock is free and the files are within their disk budget. Returns false on timeout. */
    synchronized boolean tryLock(Duration timeout) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        while (locked || spooledBytes >= maxSpooledBytes) {
            long remainingNanos = deadlineNanos - System.nanoTime();
            if (remainingNanos <= 0) {
                return false;
            }
            TimeUnit.NANOSECONDS.timedWait(this, remainingNanos);
        }
        locked = true;
        return true;
    }

    synchronized void unlock() {
        locked = false;
        notifyAll();
    }

    /**
     * Returns a record's file, and renders it unless another stream has. The caller must hold the lock, and must
     * {@link #release} the file later.
     */
    RecordSpool acquire(Key key, Supplier<ByteWriter> lines) {
        synchronized (this) {
            RecordSpool shared = spools.get(key);
            if (shared != null) {
                shared.users++;
                return shared;
            }
        }
        RecordSpool created = new RecordSpool(key, lines.get());
        synchronized (this) {
            spools.put(key, created);
            spooledBytes += created.size();
            created.users++;
        }
        return created;
    }

    void release(RecordSpool spool) {
        synchronized (this) {
            if (--spool.users > 0) {
                return;
            }
            spools.remove(spool.key());
            spooledBytes -= spool.size();
            notifyAll();
        }
        spool.close();
    }
}
