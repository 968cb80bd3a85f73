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
 * The queue between the appending thread and the commit thread. Thread-safe.
 *
 * <p>The queue decides when a commit is due: immediately after an idle period, and under load once per commit interval
 * or whenever the queue is half full. A position without records is committed at most every ten seconds. Blocks of an
 * unfinished transaction are handed out only when the queue is under pressure, and without a position.
 *
 * <p>The appending thread blocks while the queue is full, which is at 6 MB, or sooner if the shared memory budget is
 * used up.
 */
final class CommitQueue {
    /** The queue and the batch that is being written must fit the heap's survivor space, or they cause full collections. */
    private static final long MAX_BYTES = 6 << 20;

    private static final long POSITION_ONLY_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Waits poll at this interval, because other stores release budget without notifying this queue. */
    private static final long BUDGET_POLL_MILLIS = 20;

    /** A block is in memory twice while it is written: as it was built, and as it is stored. */
    private static final int COPIES_IN_MEMORY = 2;

    private final Supplier<Duration> interval;
    private final MemoryBudget.Account memory;
    private final List<QueuedBlock> blocks = new ArrayList<>();
    /** Complete transactions that follow all of {@link #blocks}, and that do not fill a block yet. */
    private final BlockBuilder openBlock = new BlockBuilder();

    private final Map<String, Optional<byte[]>> state = new HashMap<>();
    /** The position after the last complete transaction; null if there is nothing to commit. */
    private @Nullable Position position;
    /** The number of blocks at the head of {@link #blocks} that belong to complete transactions. */
    private int completeBlocks;

    private long queuedBytes;
    /** The number of blocks that are queued, or are taken but not yet written. */
    private int unwrittenBlocks;
    /** The number of appends and advances so far, which identifies the latest of them. */
    private long ticket;

    private long durableTicket;
    private long lastCommitNanos = System.nanoTime() - POSITION_ONLY_NANOS;
    private boolean syncRequested;
    private boolean closing;
    private @Nullable CisternException failure;

    CommitQueue(Supplier<Duration> interval, MemoryBudget budget) {
        memory = budget.openAccount();
        this.interval = interval;
    }

    /** Returns whether the commit thread is falling behind, or memory is short. */
    synchronized boolean isUnderPressure() {
        return queuedBytes >= MAX_BYTES / 2 || (queuedBytes > 0 && memory.isOverBudget());
    }

    /** Adds a full block of a transaction that has not ended. Blocks while the queue is full. */
    synchronized void addPartialTransaction(QueuedBlock part) {
        awaitUntil(this::hasCapacity);
        enqueueOpenBlock();
        enqueue(part);
        if (LargeRowLimiter.isLarge(part.block().sizeBytes())) {
            // The caller's LargeRowLimiter reservation must last until the row is written, or fits the budget.
            awaitUntil(
                    () -> unwrittenBlocks == 0 || (part.block().sizeBytes() < MAX_BYTES / 2 && !memory.isOverBudget()));
        }
    }

    /**
     * Adds the last records of a transaction, or only a position if the builder is empty. Blocks while the queue is
     * full.
     *
     * @return the ticket of this append or advance
     */
    synchronized long addTransactionEnd(BlockBuilder rest, Position end, Map<String, Optional<byte[]>> changedState) {
        awaitUntil(this::hasCapacity);
        // Waking the commit thread costs a system call, so do it only if the commit becomes due sooner.
        if (position == null || (!hasRecords() && !rest.isEmpty())) {
            notifyAll();
        }
        if (!rest.isEmpty()) {
            completeBlocks = blocks.size();
            openBlock.addAll(rest);
            if (openBlock.isFull()) {
                enqueueOpenBlock();
            }
        }
        position = end;
        state.putAll(changedState);
        return ++ticket;
    }

    /** Makes the queued transactions due now, and blocks until they are committed. */
    synchronized void awaitDurable() {
        long wanted = ticket;
        syncRequested = position != null;
        notifyAll();
        awaitUntil(() -> durableTicket >= wanted);
    }

    /** Blocks until a batch is due. Returns null once the queue is closed and every complete transaction is taken. */
    synchronized @Nullable CommitBatch take() throws InterruptedException {
        while (true) {
            boolean underPressure = isUnderPressure();
            if (position != null) {
                long delayNanos = hasRecords() ? interval.get().toNanos() : POSITION_ONLY_NANOS;
                long remainingNanos = lastCommitNanos + delayNanos - System.nanoTime();
                if (remainingNanos <= 0 || underPressure || syncRequested || closing) {
                    return takeComplete(position);
                }
                TimeUnit.NANOSECONDS.timedWait(this, remainingNanos);
            } else if (closing) {
                return null;
            } else if (underPressure) {
                return new CommitBatch(dequeue(blocks.size()), null);
            } else {
                wait();
            }
        }
    }

    /** Releases the memory of a batch that the commit thread has written. */
    synchronized void markWritten(CommitBatch batch) {
        batch.blocks()
                .forEach(queued ->
                        memory.add(-(long) COPIES_IN_MEMORY * queued.block().sizeBytes()));
        unwrittenBlocks -= batch.blocks().size();
        notifyAll();
    }

    synchronized void releaseMemory() {
        blocks.clear();
        memory.close();
    }

    /** Reports that a batch is durable, which ends the waits of {@link #awaitDurable} up to its ticket. */
    synchronized void markCommitted(CommitBatch.Progress progress) {
        durableTicket = progress.ticket();
        notifyAll();
    }

    /** Reports that a commit failed. Every current and future wait of the appending thread throws the failure. */
    synchronized void fail(CisternException cause) {
        failure = cause;
        notifyAll();
    }

    synchronized void close() {
        closing = true;
        notifyAll();
    }

    private CommitBatch takeComplete(Position end) {
        enqueueOpenBlock();
        CommitBatch batch =
                new CommitBatch(dequeue(completeBlocks), new CommitBatch.Progress(end, Map.copyOf(state), ticket));
        completeBlocks = 0;
        position = null;
        state.clear();
        syncRequested = false;
        lastCommitNanos = System.nanoTime();
        return batch;
    }

    private boolean hasCapacity() {
        return queuedBytes < MAX_BYTES && (queuedBytes == 0 || !memory.isOverBudget());
    }

    private boolean hasRecords() {
        return completeBlocks > 0 || !openBlock.isEmpty();
    }

    private void enqueueOpenBlock() {
        if (!openBlock.isEmpty()) {
            enqueue(new QueuedBlock(openBlock.build(), null));
            completeBlocks++;
        }
    }

    private void enqueue(QueuedBlock queued) {
        blocks.add(queued);
        queuedBytes += queued.block().sizeBytes();
        unwrittenBlocks++;
        memory.add((long) COPIES_IN_MEMORY * queued.block().sizeBytes());
        if (isUnderPressure()) {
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
