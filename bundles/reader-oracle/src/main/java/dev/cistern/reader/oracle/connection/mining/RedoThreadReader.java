package dev.cistern.reader.oracle.connection.mining;

import dev.cistern.api.CisternException;
import dev.cistern.reader.oracle.connection.OracleErrors;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows of one thread in the order of its logs, of which it has several archived ones mined at once. */
final class RedoThreadReader implements AutoCloseable {
    /** A log switch, or a log that is being archived, shows as a short gap. */
    private static final int TRIES = 5;

    private static final Duration BETWEEN_TRIES = Duration.ofMillis(400);

    private final int number;
    private final RedoStream.MiningContext means;
    private final Deque<MiningTask> passes = new ArrayDeque<>();
    private long sequence;
    private @Nullable RedoRow head;
    private boolean drained;
    private long writtenUpTo;
    private int failures;

    /** Up to where earlier passes have read the log. */
    private long after;

    /** The rows that were given since then, and the last one's address. A pass that is made again skips them. */
    private long given;

    private long lastAddress;
    private long highestAddress;
    private long seenInPass;

    RedoThreadReader(int number, long sequence, RedoStream.MiningContext means) {
        this.number = number;
        this.sequence = sequence;
        this.means = means;
    }

    /** The log that is being read. */
    long sequence() {
        return sequence;
    }

    /** Once it is drained, no row below this SCN is to come, apart from those of open transactions. */
    long writtenUpTo() {
        return writtenUpTo;
    }

    /** The next row; null if the thread has written no more. */
    @Nullable
    RedoRow peek() {
        while (head == null && !drained) {
            means.pacer().check();
            MiningTask pass = passes.peekFirst();
            if (pass == null) {
                plan();
            } else {
                read(pass);
            }
        }
        return head;
    }

    void step() {
        head = null;
    }

    /** Makes it look for new redo. */
    void wake() {
        drained = false;
    }

    @Override
    public void close() {
        passes.forEach(MiningTask::close);
        passes.clear();
    }

    private void read(MiningTask pass) {
        RedoRow row;
        try {
            row = pass.next();
        } catch (CisternException e) {
            if (!OracleErrors.concernsFile(e)) {
                throw e;
            }
            close();
            tryAgain(e.at("In " + pass.file()));
            return;
        }
        if (row == null) {
            finish(pass);
        } else if (++seenInPass > given) {
            given++;
            lastAddress = row.address();
            highestAddress = Math.max(highestAddress, lastAddress);
            head = row;
        } else if (seenInPass == given && row.address() != lastAddress) {
            throw CisternException.retry(
                    "LogMiner gave other rows for " + pass.file() + " than before",
                    "Cistern reads again from the store's position");
        }
    }

    private void finish(MiningTask pass) {
        passes.removeFirst().close();
        RedoLogFile file = pass.file();
        seenInPass = 0;
        if (file.state() != RedoLogFile.State.ARCHIVED && !means.logs().isOnline(file)) {
            // Its end may be where the overwriting began.
            close();
            return;
        }
        failures = 0;
        given = 0;
        drained = file.state() == RedoLogFile.State.CURRENT;
        if (!drained) {
            sequence++;
            highestAddress = 0;
        }
        after = highestAddress;
        if (!passes.isEmpty()) {
            plan();
        }
    }

    /** Starts as many passes as are allowed. An online log is read only when it is due. */
    private void plan() {
        RedoLogCatalogue.RedoThread thread = means.logs().threads().stream()
                .filter(one -> one.number() == number)
                .findFirst()
                .orElse(null);
        writtenUpTo = thread == null ? Long.MAX_VALUE : thread.writtenUpTo();
        Map<Long, RedoLogFile> files =
                means.logs().files(number, sequence + passes.size(), sequence + means.connections() - 1);
        for (RedoLogFile file = files.get(sequence + passes.size());
                file != null && (passes.isEmpty() || file.state() == RedoLogFile.State.ARCHIVED);
                file = files.get(sequence + passes.size())) {
            boolean due = passes.isEmpty();
            passes.add(new MiningTask(
                    means.miners(),
                    file,
                    due ? failures : 0,
                    due ? after : 0,
                    means.bufferBytes() / means.connections()));
            if (file.state() != RedoLogFile.State.ARCHIVED) {
                break;
            }
        }
        if (passes.isEmpty() && (thread == null || (!thread.enabled() && sequence > thread.sequence()))) {
            drained = true;
        } else if (passes.isEmpty()) {
            tryAgain(CisternException.fatal(
                    "The database no longer has log " + sequence + " of thread " + number + ", so changes are lost",
                    OracleErrors.LOST_LOG));
        }
    }

    private void tryAgain(CisternException failure) {
        if (++failures >= TRIES) {
            throw failure;
        }
        seenInPass = 0;
        means.pacer().pause(BETWEEN_TRIES);
    }
}
