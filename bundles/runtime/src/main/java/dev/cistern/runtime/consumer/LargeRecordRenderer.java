package dev.cistern.runtime.consumer;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.common.memory.HeapShare;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps the heap bounded however many consumers meet large records. One stream at a time has the turn to hold such a record,
 * and never while it waits for its consumer: it renders into a file, which all streams at that record share. Thread-safe.
 */
final class LargeRecordRenderer {
    /** Which record, in which format. */
    record Key(String logId, String format, long offset) {}

    private final long thresholdBytes;
    private final long diskBytes;
    private final Map<Key, RecordSpool> spools = new HashMap<>();
    private long spooledBytes;
    private boolean taken;

    LargeRecordRenderer(long thresholdBytes, long diskBytes) {
        this.thresholdBytes = thresholdBytes;
        this.diskBytes = diskBytes;
    }

    static LargeRecordRenderer forThisHeap() {
        return new LargeRecordRenderer(HeapShare.CONSUMER.bytes(), 1L << 30);
    }

    boolean isLarge(int bytes) {
        return bytes > thresholdBytes;
    }

    /** False if the time ran out first. */
    synchronized boolean takeTurn(Duration patience) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        while (taken || spooledBytes >= diskBytes) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                return false;
            }
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        taken = true;
        return true;
    }

    synchronized void endTurn() {
        taken = false;
        notifyAll();
    }

    /** A record's lines, for the stream that has the turn. It must release them. */
    RecordSpool acquire(Key key, Supplier<ByteWriter> lines) {
        synchronized (this) {
            RecordSpool shared = spools.get(key);
            if (shared != null) {
                shared.users++;
                return shared;
            }
        }
        RecordSpool made = new RecordSpool(key, lines.get());
        synchronized (this) {
            spools.put(key, made);
            spooledBytes += made.size();
            made.users++;
        }
        return made;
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
