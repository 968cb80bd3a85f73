package dev.cistern.storage.mvstore.write;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Position;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.common.memory.MemoryBudget;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.segment.BlockBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands between the thread that appends and the thread that commits, and decides when a commit is due: at once after
 * a quiet spell, and under load once per interval or per half a queue. A full queue holds the appender back. It is full at 8 MB, or sooner when
 * the shared memory budget is used up.
 */
final class CommitQueue {
    private static final long MAX_BYTES = 8 << 20;
    private static final long POSITION_ONLY_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Other stores free the budget without waking this queue. */
    private static final long BUDGET_POLL_MILLIS = 20;

    /** A block is in memory twice while it is written: as it was built, and as it is stored. */
    private static final int COPIES = 2;

    private final Supplier<Duration> interval;
    private final MemoryBudget.Account memory = MemoryBudget.SHARED.open();
    private final List<QueuedBlock> blocks = new ArrayList<>();
    /** Whole transactions that follow all of {@code blocks}. */
    private final BlockBuilder open = new BlockBuilder();

    private final Map<String, Optional<byte[]>> state = new HashMap<>();
    private @Nullable Position position;
    /** How many of the first blocks belong to whole transactions. */
    private int wholeBlocks;

    private long queuedBytes;
    private int unwrittenBlocks;
    private long ticket;
    private long durableTicket;
    private long lastCommitNanos = System.nanoTime() - POSITION_ONLY_NANOS;
    private boolean urgent;
    private boolean closing;
    private @Nullable CisternException failure;

    CommitQueue(Supplier<Duration> interval) {
        this.interval = interval;
    }

    /** Whether the thread that commits is behind. */
    synchronized boolean isPressed() {
        return queuedBytes >= MAX_BYTES / 2 || (queuedBytes > 0 && memory.isOver());
    }

    /** Adds a full block of a transaction that has not ended. */
    synchronized void addPart(QueuedBlock part) {
        awaitUntil(this::hasRoom);
        sealOpen();
        enqueue(part);
        if (LargeRowLimiter.isLarge(part.block().sizeBytes())) {
            // The appender's reservation for a large row must last until the row has left memory, or fits the budget.
            awaitUntil(() -> unwrittenBlocks == 0 || (part.block().sizeBytes() < MAX_BYTES / 2 && !memory.isOver()));
        }
    }

    /** Adds the end of a transaction, or with an empty builder only a position. Returns its ticket. */
    synchronized long addEnd(BlockBuilder rest, Position end, Map<String, Optional<byte[]>> changedState) {
        awaitUntil(this::hasRoom);
        // A wake-up is a system call, so make one only if the commit becomes due sooner.
        if (position == null || (!hasRecords() && !rest.isEmpty())) {
            notifyAll();
        }
        if (!rest.isEmpty()) {
            wholeBlocks = blocks.size();
            open.addAll(rest);
            if (open.isFull()) {
                sealOpen();
            }
        }
        position = end;
        state.putAll(changedState);
        return ++ticket;
    }

    synchronized void awaitDurable() {
        long wanted = ticket;
        urgent = position != null;
        notifyAll();
        awaitUntil(() -> durableTicket >= wanted);
    }

    /** Waits for the next batch that is due; null once the queue is closed and all whole transactions are taken. */
    synchronized @Nullable CommitBatch take() throws InterruptedException {
        while (true) {
            boolean pressed = isPressed();
            if (position != null) {
                long pause = hasRecords() ? interval.get().toNanos() : POSITION_ONLY_NANOS;
                long left = lastCommitNanos + pause - System.nanoTime();
                if (left <= 0 || pressed || urgent || closing) {
                    return takeWhole(position);
                }
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } else if (closing) {
                return null;
            } else if (pressed) {
                return new CommitBatch(dequeue(blocks.size()), null);
            } else {
                wait();
            }
        }
    }

    synchronized void written(CommitBatch batch) {
        batch.blocks()
                .forEach(queued -> memory.add(-(long) COPIES * queued.block().sizeBytes()));
        unwrittenBlocks -= batch.blocks().size();
        notifyAll();
    }

    synchronized void releaseMemory() {
        blocks.clear();
        memory.close();
    }

    synchronized void committed(CommitBatch.Progress progress) {
        durableTicket = progress.ticket();
        notifyAll();
    }

    synchronized void fail(CisternException cause) {
        failure = cause;
        notifyAll();
    }

    synchronized void close() {
        closing = true;
        notifyAll();
    }

    private CommitBatch takeWhole(Position end) {
        sealOpen();
        CommitBatch batch =
                new CommitBatch(dequeue(wholeBlocks), new CommitBatch.Progress(end, Map.copyOf(state), ticket));
        wholeBlocks = 0;
        position = null;
        state.clear();
        urgent = false;
        lastCommitNanos = System.nanoTime();
        return batch;
    }

    private boolean hasRoom() {
        return queuedBytes < MAX_BYTES && (queuedBytes == 0 || !memory.isOver());
    }

    private boolean hasRecords() {
        return wholeBlocks > 0 || !open.isEmpty();
    }

    private void sealOpen() {
        if (!open.isEmpty()) {
            enqueue(new QueuedBlock(open.build(), null));
            wholeBlocks++;
        }
    }

    private void enqueue(QueuedBlock queued) {
        blocks.add(queued);
        queuedBytes += queued.block().sizeBytes();
        unwrittenBlocks++;
        memory.add((long) COPIES * queued.block().sizeBytes());
        if (isPressed()) {
            notifyAll();
        }
    }

    private List<QueuedBlock> dequeue(int count) {
        List<QueuedBlock> taken = List.copyOf(blocks.subList(0, count));
        blocks.subList(0, count).clear();
        taken.forEach(queued -> queuedBytes -= queued.block().sizeBytes());
        notifyAll();
        return taken;
    }

    private void awaitUntil(BooleanSupplier condition) {
        try {
            while (failure == null && !closing && !condition.getAsBoolean()) {
                notifyAll();
                wait(BUDGET_POLL_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw CisternException.retry("The wait for the disk was interrupted", "Try again")
                    .because(e);
        }
        if (failure != null) {
            throw failure;
        }
        if (closing) {
            throw StorageErrors.closed();
        }
    }
}
