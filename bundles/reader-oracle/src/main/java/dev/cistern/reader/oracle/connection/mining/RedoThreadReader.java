package dev.cistern.reader.oracle.connection.mining;

import dev.cistern.api.CisternException;
import dev.cistern.reader.oracle.connection.OracleErrors;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of one redo thread in log order, while several of its archived logs are mined in parallel. The current
 * log is mined again at each poll, from the highest address seen so far. Only the capture thread uses an instance.
 */
final class RedoThreadReader implements AutoCloseable {
    /** A log can be missing from the views for a moment during a log switch or archiving, so failures are retried. */
    private static final int MAX_ATTEMPTS = 5;

    private static final Duration RETRY_DELAY = Duration.ofMillis(400);

    private final int threadNumber;
    private final RedoStream.MiningContext context;
    private final Deque<MiningTask> tasks = new ArrayDeque<>();
    private long sequence;
    private @Nullable RedoRow nextRow;
    private boolean drained;
    private long flushedScn;
    private int failures;

    /** The address up to which completed tasks have read the log {@link #sequence}. */
    private long afterAddress;

    /**
     * The number of rows delivered after that address. A retried task skips as many rows, and the last skipped row must
     * have the address {@link #lastAddress}.
     */
    private long deliveredRows;

    private long lastAddress;
    private long highestAddress;
    private long rowsFromTask;

    RedoThreadReader(int threadNumber, long sequence, RedoStream.MiningContext context) {
        this.threadNumber = threadNumber;
        this.sequence = sequence;
        this.context = context;
    }

    /** The sequence number of the log that is being read. */
    long sequence() {
        return sequence;
    }

    /** Once the reader is drained, any later row below this SCN belongs to a transaction that is still open. */
    long flushedScn() {
        return flushedScn;
    }

    /** Returns the next row without consuming it, or null if the redo thread has written no more. */
    @Nullable
    RedoRow peek() {
        while (nextRow == null && !drained) {
            context.pollTimer().throwIfAborted();
            MiningTask task = tasks.peekFirst();
            if (task == null) {
                scheduleTasks();
            } else {
                read(task);
            }
        }
        return nextRow;
    }

    void consume() {
        nextRow = null;
    }

    /** Makes the next {@link #peek} poll for new redo. */
    void wake() {
        drained = false;
    }

    @Override
    public void close() {
        tasks.forEach(MiningTask::close);
        tasks.clear();
    }

    private void read(MiningTask task) {
        RedoRow row;
        try {
            row = task.next();
        } catch (CisternException e) {
            if (!OracleErrors.isLogFileError(e)) {
                throw e;
            }
            close();
            pauseOrFail(e.at("In " + task.file()));
            return;
        }
        if (row == null) {
            finish(task);
        } else if (++rowsFromTask > deliveredRows) {
            deliveredRows++;
            lastAddress = row.address();
            highestAddress = Math.max(highestAddress, lastAddress);
            nextRow = row;
        } else if (rowsFromTask == deliveredRows && row.address() != lastAddress) {
            throw CisternException.retry(
                    "LogMiner returned different rows for " + task.file() + " on a retry",
                    "Cistern reads again from the store's position");
        }
    }

    private void finish(MiningTask task) {
        tasks.removeFirst().close();
        RedoLogFile file = task.file();
        rowsFromTask = 0;
        if (file.state() != RedoLogFile.State.ARCHIVED && !context.logs().isOnline(file)) {
            // The online log was overwritten, so mining may have ended early. Mine its archived copy.
            close();
            return;
        }
        failures = 0;
        deliveredRows = 0;
        drained = file.state() == RedoLogFile.State.CURRENT;
        if (!drained) {
            sequence++;
            highestAddress = 0;
        }
        afterAddress = highestAddress;
        if (!tasks.isEmpty()) {
            scheduleTasks();
        }
    }

    /** Starts as many tasks as the limit allows. An online log is never mined ahead, only when it is next. */
    private void scheduleTasks() {
        RedoLogCatalogue.RedoThread thread = context.logs().threads().stream()
                .filter(candidate -> candidate.number() == threadNumber)
                .findFirst()
                .orElse(null);
        flushedScn = thread == null ? Long.MAX_VALUE : thread.flushedScn();
        Map<Long, RedoLogFile> files =
                context.logs().files(threadNumber, sequence + tasks.size(), sequence + context.connections() - 1);
        for (RedoLogFile file = files.get(sequence + tasks.size());
                file != null && (tasks.isEmpty() || file.state() == RedoLogFile.State.ARCHIVED);
                file = files.get(sequence + tasks.size())) {
            int attempt = tasks.isEmpty() ? failures : 0;
            long after = tasks.isEmpty() ? afterAddress : 0;
            tasks.add(new MiningTask(
                    context.pool(), file, attempt, after, context.bufferBytes() / context.connections()));
            if (file.state() != RedoLogFile.State.ARCHIVED) {
                break;
            }
        }
        if (tasks.isEmpty() && (thread == null || (!thread.enabled() && sequence > thread.sequence()))) {
            drained = true;
        } else if (tasks.isEmpty()) {
            pauseOrFail(CisternException.fatal(
                    "The database no longer has log " + sequence + " of thread " + threadNumber
                            + ", so changes are lost",
                    OracleErrors.LOST_LOG_REMEDY));
        }
    }

    private void pauseOrFail(CisternException failure) {
        if (++failures >= MAX_ATTEMPTS) {
            throw failure;
        }
        rowsFromTask = 0;
        context.pollTimer().pause(RETRY_DELAY);
    }
}
