package dev.cistern.cluster.raft;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.ratis.server.protocol.TermIndex;

/**
 * Chooses where to cut a Raft log. It keeps the newest entries, from which a member catches up after a restart, and more while
 * a member that answers is behind. Not thread-safe.
 */
final class LogCompaction {
    static final long KEPT_BYTES = 16 << 20;
    static final long MAX_KEPT_BYTES = 1L << 30;

    private static final long STEP_BYTES = 2 << 20;

    /** Ratis keeps an index of all entries on the heap, so even a tiny one counts this much. */
    private static final long ENTRY_OVERHEAD_BYTES = 1 << 10;

    private record Candidate(TermIndex entry, long bytesSoFar) {}

    private final Deque<Candidate> candidates = new ArrayDeque<>();
    private long bytes;

    /** Counts an applied entry. {@code mayCut} says whether a replay could start after it. */
    void add(TermIndex entry, int size, boolean mayCut) {
        bytes += size + ENTRY_OVERHEAD_BYTES;
        if (mayCut && (candidates.isEmpty() || bytes - candidates.getLast().bytesSoFar >= STEP_BYTES)) {
            candidates.add(new Candidate(entry, bytes));
        }
    }

    /** Returns the last entry to drop now, if any. The supplier gives the oldest index that another member needs. */
    Optional<TermIndex> takeCut(LongSupplier oldestNeeded) {
        TermIndex cut = null;
        while (!candidates.isEmpty()) {
            Candidate oldest = candidates.getFirst();
            long age = bytes - oldest.bytesSoFar;
            if (age < KEPT_BYTES || (age < MAX_KEPT_BYTES && oldest.entry.getIndex() >= oldestNeeded.getAsLong())) {
                break;
            }
            cut = candidates.removeFirst().entry;
        }
        return Optional.ofNullable(cut);
    }

    void clear() {
        candidates.clear();
    }
}
