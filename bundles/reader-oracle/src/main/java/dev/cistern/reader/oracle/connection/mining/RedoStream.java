package dev.cistern.reader.oracle.connection.mining;

import static java.util.Objects.requireNonNull;

import dev.cistern.support.capture.PollTimer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The database's redo as one sequence: each thread in its own order, and the threads merged by SCN. */
public final class RedoStream implements AutoCloseable {
    /**
     * What mining may use.
     *
     * @param connections for each thread, like {@code bufferBytes}
     */
    public record MiningContext(
            RedoLogCatalogue logs, LogMinerPool miners, PollTimer pacer, int connections, int bufferBytes) {}

    private final MiningContext means;
    private final NavigableMap<Integer, RedoThreadReader> threads = new TreeMap<>();

    /** No thread that is not listed has written below this SCN. */
    private long threadsKnownUpTo;

    /** Begins each thread at a log. One that is not among them begins at an SCN. */
    public RedoStream(MiningContext means, Map<Integer, Long> sequences, long othersFrom) {
        this.means = means;
        sequences.forEach((thread, sequence) -> threads.put(thread, new RedoThreadReader(thread, sequence, means)));
        threadsKnownUpTo = othersFrom;
        discoverThreads();
    }

    /** The next row; null if there is none until {@link #wake()}. */
    public @Nullable RedoRow poll() {
        RedoRow first = null;
        long horizon = Long.MAX_VALUE;
        for (RedoThreadReader thread : threads.values()) {
            RedoRow row = thread.peek();
            if (row == null) {
                horizon = Math.min(horizon, thread.writtenUpTo());
            } else if (first == null || row.scn() < first.scn()) {
                first = row;
            }
        }
        if (first == null || first.scn() > horizon) {
            return null;
        }
        if (first.scn() > threadsKnownUpTo && discoverThreads()) {
            return poll();
        }
        requireNonNull(threads.get(first.thread())).step();
        return first;
    }

    /** Makes the threads that had nothing more look again. */
    public void wake() {
        discoverThreads();
        threads.values().forEach(RedoThreadReader::wake);
    }

    /** By thread, the log that is being read. */
    public Map<Integer, Long> sequences() {
        Map<Integer, Long> sequences = new TreeMap<>();
        threads.forEach((number, thread) -> sequences.put(number, thread.sequence()));
        return sequences;
    }

    /** Ends the miners' threads. Break their sessions first. */
    @Override
    public void close() {
        threads.values().forEach(RedoThreadReader::close);
    }

    private boolean discoverThreads() {
        int before = threads.size();
        long now = means.logs().currentScn();
        for (RedoLogCatalogue.RedoThread thread : means.logs().threads()) {
            if (!threads.containsKey(thread.number())) {
                means.logs()
                        .sequenceAt(thread, threadsKnownUpTo)
                        .ifPresent(sequence ->
                                threads.put(thread.number(), new RedoThreadReader(thread.number(), sequence, means)));
            }
        }
        threadsKnownUpTo = now;
        return threads.size() > before;
    }
}
