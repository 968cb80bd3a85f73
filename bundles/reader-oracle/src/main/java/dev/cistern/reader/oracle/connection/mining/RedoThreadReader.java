package dev.cistern.reader.oracle.connection.mining;

import dev.cistern.api.CisternException;
import dev.cistern.reader.oracle.connection.OracleErrors;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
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

    /** The address in the log {@link #sequence} after which the next task starts. A retry repeats the rows since the last commit. */
    private long afterAddress;

    private long highestAddress;

    /** The SCNs of the log's commits that have no address, by XID. Every task returns those again. Miner threads read it too. */
    private final Map<Long, Long> unaddressedCommits = new ConcurrentHashMap<>();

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
        } else if (!isRepeated(row)) {
            nextRow = row;
            if (row.operationCode() == RedoRow.COMMIT && row.address() == 0) {
                unaddressedCommits.put(row.xid(), row.scn());
            } else if (row.operationCode() == RedoRow.COMMIT) {
                afterAddress = Math.max(afterAddress, row.address());
            }
            highestAddress =
                    row.pass() == RedoRow.Pass.FIRST ? Math.max(highestAddress, row.address()) : highestAddress;
        }
    }

    private boolean isRepeated(RedoRow row) {
        return row.operationCode() == RedoRow.COMMIT
                && row.address() == 0
                && row.scn() <= unaddressedCommits.getOrDefault(row.xid(), -1L);
    }

    private void finish(MiningTask task) {
        tasks.removeFirst().close();
        failures = 0;
        drained = task.file().state() == RedoLogFile.State.CURRENT;
        afterAddress = drained ? Math.max(afterAddress, highestAddress) : 0;
        if (!drained) {
            sequence++;
            highestAddress = 0;
            unaddressedCommits.clear();
        }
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
            tasks.add(new MiningTask(new MiningTask.Request(
                    context.pool(),
                    file,
                    after,
                    attempt,
                    context.bufferBytes() / context.connections(),
                    context.isStored().or(this::isRepeated))));
            if (file.state() != RedoLogFile.State.ARCHIVED) {
                break;
            }
        }
        if (tasks.isEmpty() && (thread == null || (!thread.open() && sequence > thread.sequence()))) {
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
        highestAddress = 0;
        context.pollTimer().pause(RETRY_DELAY);
    }
}
