package dev.cistern.storage.mvstore.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Position;
import dev.cistern.common.memory.MemoryBudget;
import dev.cistern.storage.mvstore.segment.BlockBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The commit interval is a day unless a test shortens it, so no test depends on the passing of time. */
@Timeout(30)
class CommitQueueTest {
    private static final int PART_BYTES = 128 << 10;
    private static final int PARTS_PER_QUEUE = (6 << 20) / PART_BYTES;

    private final MemoryBudget budget = new MemoryBudget(64 << 20);
    private volatile Duration interval = Duration.ofDays(1);
    private final CommitQueue queue = new CommitQueue(() -> interval, budget);
    private long nextOffset;

    @AfterEach
    void endBlockedThreads() {
        queue.close();
    }

    @Test
    void theFirstTransactionAfterAnIdlePeriodIsDueAtOnceAndTheNextWaitsForTheInterval() throws Exception {
        interval = Duration.ofSeconds(9);
        addEnd("first");
        assertThat(queue.take().progress().position().text()).isEqualTo("first");

        interval = Duration.ofDays(1);
        addEnd("second");
        Future<CommitBatch> batch = startBlocked(queue::take);
        queue.close();
        assertThat(batch.get().progress().position().text()).isEqualTo("second");
    }

    @Test
    void transactionsShareABatchInOrderWithTheLatestPositionAndState() throws Exception {
        Optional<byte[]> value = Optional.of(new byte[] {1});
        queue.addTransactionEnd(record(10), position("a"), Map.of("kept", value, "removed", value));
        addPart();
        addEnd("b");
        long ticket = queue.addTransactionEnd(record(10), position("c"), Map.of("removed", Optional.empty()));
        queue.close();

        CommitBatch batch = queue.take();
        assertThat(ranges(batch)).containsExactly("0-1", "1-2", "2-4");
        assertThat(batch.progress().position().text()).isEqualTo("c");
        assertThat(batch.progress().state()).isEqualTo(Map.of("kept", value, "removed", Optional.empty()));
        assertThat(batch.progress().ticket()).isEqualTo(ticket).isEqualTo(3);
    }

    @Test
    void aPositionWithoutRecordsWaitsEvenWithoutACommitInterval() throws Exception {
        interval = Duration.ZERO;
        addEnd("first");
        queue.take();
        queue.addTransactionEnd(new BlockBuilder(), position("idle"), Map.of());
        Future<CommitBatch> batch = startBlocked(queue::take);

        addEnd("busy");
        assertThat(batch.get().progress().position().text()).isEqualTo("busy");
    }

    @Test
    void underPressureAnUnfinishedTransactionIsWrittenSeparatelyAndWithoutAPosition() throws Exception {
        addEnd("complete");
        addParts(PARTS_PER_QUEUE / 2);

        CommitBatch complete = queue.take();
        assertThat(ranges(complete)).containsExactly("0-1");
        assertThat(complete.progress().position().text()).isEqualTo("complete");
        CommitBatch partial = queue.take();
        assertThat(partial.blocks()).hasSize(PARTS_PER_QUEUE / 2);
        assertThat(partial.progress()).isNull();
    }

    @Test
    void aFullQueueBlocksTheAppenderUntilABatchIsTaken() throws Exception {
        addParts(PARTS_PER_QUEUE);
        Future<?> append = startBlocked(() -> addEnd("end"));

        assertThat(queue.take().blocks()).hasSize(PARTS_PER_QUEUE);
        assertThat(append.get()).isEqualTo(1L);
    }

    @Test
    void anExhaustedBudgetBlocksTheAppenderUntilAnotherOwnerReleasesMemory() throws Exception {
        MemoryBudget.Account other = budget.openAccount();
        other.add(budget.limitBytes());
        addPart();
        Future<?> append = startBlocked(() -> addEnd("end"));

        other.close();
        assertThat(append.get()).isEqualTo(1L);
    }

    @Test
    void aHugeRowBlocksTheAppenderUntilItIsWritten() throws Exception {
        QueuedBlock huge = new QueuedBlock(record(5 << 20).build(), null);
        Future<?> append = startBlocked(Executors.callable(() -> queue.addPartialTransaction(huge)));

        CommitBatch batch = queue.take();
        assertThat(append).isNotDone();
        queue.markWritten(batch);
        append.get();
        assertThat(budget.usedBytes()).isZero();
    }

    @Test
    void aSyncMakesTheBatchDueAndWaitsForItsCommit() throws Exception {
        addEnd("end");
        Future<?> sync = startBlocked(Executors.callable(queue::awaitDurable));

        CommitBatch batch = queue.take();
        queue.markWritten(batch);
        assertThat(sync).isNotDone();
        queue.markCommitted(batch.progress());
        sync.get();
    }

    @Test
    void aFailureEndsTheCurrentWaitAndEveryLaterCall() {
        CisternException failure = CisternException.retry("The disk failed", "Replace it");
        addEnd("end");
        Future<?> sync = startBlocked(Executors.callable(queue::awaitDurable));

        queue.fail(failure);
        assertThatThrownBy(sync::get).cause().isSameAs(failure);
        assertThatThrownBy(this::addPart).isSameAs(failure);
        assertThatThrownBy(() -> addEnd("later")).isSameAs(failure);
    }

    @Test
    void closingCommitsCompleteTransactionsAndDropsAnUnfinishedOne() throws Exception {
        addEnd("complete");
        addParts(PARTS_PER_QUEUE);
        Future<?> append = startBlocked(() -> addEnd("too late"));

        queue.close();
        assertThatThrownBy(append::get).cause().isInstanceOf(CisternException.class);
        assertThat(ranges(queue.take())).containsExactly("0-1");
        assertThat(queue.take()).isNull();
        queue.releaseMemory();
        assertThat(budget.usedBytes()).isZero();
    }

    @Test
    void anInterruptEndsAWaitAndStaysSet() {
        addEnd("end");
        Thread.currentThread().interrupt();
        assertThatThrownBy(queue::awaitDurable).hasCauseInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    /** Starts a call on another thread, and returns once that thread waits in the queue. */
    private static <T> Future<T> startBlocked(Callable<T> call) {
        FutureTask<T> result = new FutureTask<>(call);
        Thread thread = new Thread(result);
        thread.start();
        while (thread.getState() != Thread.State.TIMED_WAITING) {
            assertThat(result).as("a call that must block").isNotDone();
            Thread.yield();
        }
        return result;
    }

    private long addEnd(String position) {
        return queue.addTransactionEnd(record(10), position(position), Map.of());
    }

    private void addPart() {
        queue.addPartialTransaction(new QueuedBlock(record(PART_BYTES).build(), null));
    }

    private void addParts(int count) {
        for (int i = 0; i < count; i++) {
            addPart();
        }
    }

    private BlockBuilder record(int bytes) {
        BlockBuilder builder = new BlockBuilder();
        builder.start(nextOffset++, 0, new ByteReader());
        builder.add(new byte[bytes], 0, bytes);
        return builder;
    }

    private static Position position(String text) {
        return Position.of(new byte[0], text);
    }

    private static List<String> ranges(CommitBatch batch) {
        return batch.blocks().stream()
                .map(queued ->
                        queued.block().firstOffset() + "-" + queued.block().nextOffset())
                .toList();
    }
}
