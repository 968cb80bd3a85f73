package dev.cistern.reader.oracle.connection.mining;

import java.util.List;

/**
 * One log of one thread.
 *
 * @param copies the names of files with the same contents
 */
public record RedoLogFile(int thread, long sequence, State state, List<String> copies) {
    /** Where a log is in its life. */
    public enum State {
        /** Online, and still being written. */
        CURRENT,
        /** Online and whole; it may be overwritten at any moment. */
        FILLED,
        ARCHIVED
    }

    @Override
    public String toString() {
        return "log " + sequence + " of thread " + thread;
    }
}
