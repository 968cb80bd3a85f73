package dev.cistern.reader.oracle.connection.mining;

import java.util.List;

/**
 * One log of one redo thread.
 *
 * @param nextScn the first SCN of the next log; 0 for the current log
 * @param fileNames the log's identical copies: the members of an online group, or the files in the archive destinations
 */
public record RedoLogFile(int thread, long sequence, State state, long firstScn, long nextScn, List<String> fileNames) {
    /** The stages that a log goes through. */
    public enum State {
        /** Online, and still being written. */
        CURRENT,
        /** Online and complete. The file may be overwritten at any moment. */
        FILLED,
        ARCHIVED
    }

    @Override
    public String toString() {
        return "log " + sequence + " of thread " + thread;
    }
}
