package dev.cistern.runtime.search;

import dev.cistern.api.CisternException;
import dev.cistern.common.memory.HeapShare;
import java.util.concurrent.atomic.AtomicLong;

/** One request's part of the heap that all requests for an undo or for past rows share. Not thread-safe. */
public final class HistoryMemory implements AutoCloseable {
    private static final long LIMIT = HeapShare.HISTORY.bytes();
    private static final AtomicLong USED = new AtomicLong();

    private final long bytesPerPass;
    private long reserved;

    public HistoryMemory() {
        this(LIMIT / 4);
    }

    HistoryMemory(long bytesPerPass) {
        this.bytesPerPass = bytesPerPass;
    }

    /** How much a request should reserve at once if it can divide its work, so that others still have room. */
    long bytesPerPass() {
        return bytesPerPass;
    }

    /** Reserves more bytes, and throws if there is no room for them. */
    public void reserve(long bytes) {
        reserved += bytes;
        long used = USED.addAndGet(bytes);
        if (reserved > LIMIT) {
            throw CisternException.conflict(
                    "The changes need more than " + (LIMIT >> 20) + " MB, a quarter of the heap",
                    "Ask for them in parts, the newest first, with the offsets from and until; or raise JAVA_MAX_MEM");
        }
        if (used > LIMIT) {
            throw CisternException.retry(
                    "Other requests for an undo or for past rows are using the memory",
                    "Try again when they have ended");
        }
    }

    @Override
    public void close() {
        USED.addAndGet(-reserved);
        reserved = 0;
    }
}
