package dev.cistern.reader.oracle.connection.mining;

import static java.util.Objects.requireNonNull;

import dev.cistern.support.capture.PollTimer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The database's redo as one stream of rows. Each redo thread keeps its own order, and the threads are merged by SCN.
 * Only the capture thread uses an instance.
 */
public final class RedoStream implements AutoCloseable {
    /**
     * The services and limits that all redo threads are mined with.
     *
     * @param connections how many logs are mined at once, per redo thread
     * @param bufferBytes the memory for mined rows, per redo thread
     * @param isStored whether the store has a commit from an earlier connection attempt
     */
    public record MiningContext(
            RedoLogCatalogue logs,
            LogMinerPool pool,
            PollTimer pollTimer,
            int connections,
            int bufferBytes,
            Predicate<RedoRow> isStored) {}

    private final MiningContext context;
    private final NavigableMap<Integer, RedoThreadReader> threads = new TreeMap<>();

    /** A redo thread that is not in {@link #threads} has no redo to read below this SCN. */
    private long threadsCheckedScn;

    /**
     * Opens the stream.
     *
     * @param sequences by redo thread, the sequence number of the first log to read
     * @param otherThreadsScn the SCN at which any other redo thread starts
     */
    public RedoStream(MiningContext context, Map<Integer, Long> sequences, long otherThreadsScn) {
        this.context = context;
        sequences.forEach((thread, sequence) -> threads.put(thread, new RedoThreadReader(thread, sequence, context)));
        threadsCheckedScn = otherThreadsScn;
        discoverThreads();
    }

    /**
     * Returns the next row, or null if none is available before the next {@link #wake()}. A row is held back while an
     * idle redo thread could still write a commit with a lower SCN.
     */
    public @Nullable RedoRow poll() {
        RedoRow first = null;
        long safeScn = Long.MAX_VALUE;
        for (RedoThreadReader thread : threads.values()) {
            RedoRow row = thread.peek();
            if (row == null) {
                safeScn = Math.min(safeScn, thread.flushedScn());
            } else if (row.pass() == RedoRow.Pass.SECOND && row.operationCode() != RedoRow.COMMIT) {
                // These rows come ahead of their place in the log, so their SCNs must not hold the thread's commits
                // back.
                thread.consume();
                return row;
            } else if (first == null || row.scn() < first.scn()) {
                first = row;
            }
        }
        if (first == null || first.scn() > safeScn) {
            return null;
        }
        if (first.scn() > threadsCheckedScn && discoverThreads()) {
            return poll();
        }
        requireNonNull(threads.get(first.thread())).consume();
        return first;
    }

    /** Once {@link #poll} has returned null, every commit below this SCN has been returned. */
    public long passedScn() {
        return threads.values().stream()
                .mapToLong(thread -> Optional.ofNullable(thread.peek())
                        .map(row -> Math.min(row.scn(), thread.flushedScn()))
                        .orElse(thread.flushedScn()))
                .reduce(threadsCheckedScn, Math::min);
    }

    /** Looks for new redo threads, and makes the drained threads poll for new redo. */
    public void wake() {
        discoverThreads();
        threads.values().forEach(RedoThreadReader::wake);
    }

    /** By redo thread, the sequence number of the log that is being read. */
    public Map<Integer, Long> sequences() {
        Map<Integer, Long> sequences = new TreeMap<>();
        threads.forEach((number, thread) -> sequences.put(number, thread.sequence()));
        return sequences;
    }

    /** Stops the miner threads. Abort their sessions first, or this method waits for their queries. */
    @Override
    public void close() {
        threads.values().forEach(RedoThreadReader::close);
    }

    private boolean discoverThreads() {
        int before = threads.size();
        long currentScn = context.logs().currentScn();
        for (RedoLogCatalogue.RedoThread thread : context.logs().threads()) {
            int number = thread.number();
            if (!threads.containsKey(number)) {
                OptionalLong first = context.logs().sequenceAt(thread, threadsCheckedScn);
                first.ifPresent(sequence -> threads.put(number, new RedoThreadReader(number, sequence, context)));
            }
        }
        threadsCheckedScn = currentScn;
        return threads.size() > before;
    }
}
