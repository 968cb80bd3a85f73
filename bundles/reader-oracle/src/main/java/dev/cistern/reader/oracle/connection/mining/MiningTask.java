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
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * One reading of one file, on a thread of its own. Its rows wait compressed, so that a bounded buffer holds much of a
 * file that is not yet due.
 */
final class MiningTask implements AutoCloseable {
    private static final int BATCH_BYTES = 128 << 10;

    private record Batch(ByteWriter deflated, int size, int permits) {}

    private final RedoLogFile file;
    private final int bufferBytes;
    private final Semaphore room;
    private final BlockingQueue<Optional<Batch>> batches = new LinkedBlockingQueue<>();
    private final Thread thread;
    private volatile @Nullable Throwable failure;
    private ByteReader current = new ByteReader();

    MiningTask(LogMinerPool miners, RedoLogFile file, int copy, long after, int bufferBytes) {
        this.file = file;
        this.bufferBytes = bufferBytes;
        room = new Semaphore(bufferBytes);
        String name = file.copies().get(copy % file.copies().size());
        thread = new Thread(() -> mine(miners, name, after), "cistern-miner-" + file.thread() + "." + file.sequence());
        thread.start();
    }

    RedoLogFile file() {
        return file;
    }

    /** Waits for the next row; null after the last. A failure is thrown where the rows end. */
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
            room.release(batch.permits());
            current = inflate(batch);
        }
        return RedoRow.read(current);
    }

    /** Waits for the thread, which ends at its next row or when its session is broken. */
    @Override
    public void close() {
        thread.interrupt();
        Threads.join(thread);
    }

    private void mine(LogMinerPool miners, String name, long after) {
        ByteWriter rows = new ByteWriter();
        try {
            miners.mine(file, name, after, row -> {
                if (row.writeTo(rows).size() >= BATCH_BYTES) {
                    hand(rows);
                }
            });
            hand(rows);
        } catch (RuntimeException | Error e) {
            failure = e;
        } finally {
            batches.add(Optional.empty());
        }
    }

    private void hand(ByteWriter rows) {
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
            int permits = Math.min(deflated.array().length, bufferBytes);
            room.acquire(permits);
            batches.add(Optional.of(new Batch(deflated, rows.size(), permits)));
            rows.clear();
        } catch (InterruptedException e) {
            throw PollTimer.stopped();
        } finally {
            deflater.end();
        }
    }

    private Optional<Batch> take() {
        try {
            return batches.take();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw PollTimer.stopped();
        }
    }

    private static ByteReader inflate(Batch batch) {
        Inflater inflater = new Inflater();
        try {
            byte[] rows = new byte[batch.size()];
            inflater.setInput(batch.deflated().array(), 0, batch.deflated().size());
            return new ByteReader(rows, 0, inflater.inflate(rows));
        } catch (DataFormatException e) {
            throw new IllegalStateException(e);
        } finally {
            inflater.end();
        }
    }
}
