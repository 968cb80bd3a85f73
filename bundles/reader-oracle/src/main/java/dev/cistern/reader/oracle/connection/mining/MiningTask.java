package dev.cistern.reader.oracle.connection.mining;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.common.threads.Threads;
import dev.cistern.support.capture.PollTimer;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Mines one log file once, on a thread of its own, while the capture thread takes the rows with {@link #next}. Rows are
 * queued in compressed batches, so that a bounded buffer can hold much of a file that is mined ahead.
 */
final class MiningTask implements AutoCloseable {
    private static final int BATCH_BYTES = 128 << 10;

    /**
     * What to mine.
     *
     * @param afterAddress where an earlier task on this log has stopped; 0 for the log's start
     * @param attempt how often mining this log has just failed
     * @param isKnown whether a commit has been read before, so that its transaction is not needed
     */
    record Request(
            LogMinerPool pool,
            RedoLogFile file,
            long afterAddress,
            int attempt,
            int bufferBytes,
            Predicate<RedoRow> isKnown) {}

    private record Batch(ByteWriter deflated, int inflatedBytes, int permits) {}

    private final Request request;
    private final Semaphore freeBytes;
    /** An empty element marks the end of the rows, also after a failure. */
    private final BlockingQueue<Optional<Batch>> batches = new LinkedBlockingQueue<>();

    private final Thread thread;
    private volatile @Nullable Throwable failure;
    private ByteReader current = new ByteReader();

    /** Starts mining. */
    MiningTask(Request request) {
        this.request = request;
        freeBytes = new Semaphore(request.bufferBytes);
        thread = new Thread(this::mine, "cistern-miner-" + file().thread() + "." + file().sequence());
        thread.start();
    }

    RedoLogFile file() {
        return request.file;
    }

    /** Waits for the next row, and returns null after the last. A mining failure is thrown after the queued rows. */
    @Nullable
    RedoRow next() {
        if (!current.hasRemaining()) {
            Batch batch = take().orElse(null);
            if (batch == null) {
                Throwable thrown = failure;
                if (thrown != null) {
                    throw CisternException.of(thrown);
                }
                return null;
            }
            freeBytes.release(batch.permits());
            current = inflate(batch);
        }
        return RedoRow.read(current);
    }

    /** Stops the miner thread and waits for it. The thread ends at its next batch, or when its session is aborted. */
    @Override
    public void close() {
        thread.interrupt();
        Threads.joinUninterruptibly(thread);
    }

    private void mine() {
        ByteWriter rows = new ByteWriter();
        try {
            SplitTransactions completed = new SplitTransactions(request, row -> {
                if (row.writeTo(rows).size() >= BATCH_BYTES) {
                    enqueue(rows);
                }
            });
            request.pool.mine(LogMinerQuery.after(file(), request.afterAddress, completed), request.attempt);
            completed.flush();
            enqueue(rows);
        } catch (RuntimeException | Error e) {
            failure = e;
        } finally {
            batches.add(Optional.empty());
        }
    }

    private void enqueue(ByteWriter rows) {
        if (rows.size() == 0) {
            return;
        }
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try {
            deflater.setInput(rows.array(), 0, rows.size());
            deflater.finish();
            ByteWriter deflated = new ByteWriter();
            byte[] part = new byte[16 << 10];
            while (!deflater.finished()) {
                deflated.put(part, 0, deflater.deflate(part));
            }
            int permits = Math.min(deflated.array().length, request.bufferBytes);
            freeBytes.acquire(permits);
            batches.add(Optional.of(new Batch(deflated, rows.size(), permits)));
            rows.clear();
        } catch (InterruptedException e) {
            throw PollTimer.abortedException();
        } finally {
            deflater.end();
        }
    }

    private Optional<Batch> take() {
        try {
            return batches.take();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw PollTimer.abortedException();
        }
    }

    private static ByteReader inflate(Batch batch) {
        Inflater inflater = new Inflater();
        try {
            byte[] rows = new byte[batch.inflatedBytes()];
            inflater.setInput(batch.deflated().array(), 0, batch.deflated().size());
            return new ByteReader(rows, 0, inflater.inflate(rows));
        } catch (DataFormatException e) {
            throw new IllegalStateException(e);
        } finally {
            inflater.end();
        }
    }
}
