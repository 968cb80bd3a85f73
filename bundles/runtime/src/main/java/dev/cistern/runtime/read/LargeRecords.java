package dev.cistern.runtime.read;

import dev.cistern.api.bytes.ByteWriter;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps the heap bounded however many consumers meet large records. One stream at a time has the turn to hold such a record,
 * and never while it waits for its consumer: it renders into a file, which all streams at that record share. Thread-safe.
 */
final class LargeRecords {
    /** Which record, in which format. */
    record Key(String logId, String format, long offset) {}

    private final long thresholdBytes;
    private final long diskBytes;
    private final Map<Key, Spool> spools = new HashMap<>();
    private long spooledBytes;
    private boolean taken;

    LargeRecords(long thresholdBytes, long diskBytes) {
        this.thresholdBytes = thresholdBytes;
        this.diskBytes = diskBytes;
    }

    /** Hundreds of streams can each hold what is smaller, and a block of ordinary records always is. */
    static LargeRecords forThisHeap() {
        return new LargeRecords(Math.max(160 << 10, Runtime.getRuntime().maxMemory() / 2048), 1L << 30);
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
    Spool acquire(Key key, Supplier<ByteWriter> lines) {
        synchronized (this) {
            Spool shared = spools.get(key);
            if (shared != null) {
                shared.users++;
                return shared;
            }
        }
        Spool made = new Spool(key, lines.get());
        synchronized (this) {
            spools.put(key, made);
            spooledBytes += made.size();
            made.users++;
        }
        return made;
    }

    void release(Spool spool) {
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
