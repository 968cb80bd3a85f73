package dev.cistern.connect;

import static java.util.Objects.requireNonNull;

import dev.cistern.client.ClientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.TransactionContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Groups a store's changes into the batches of a task. It holds each change back until the next line, which tells whether the
 * change ends its source transaction. One thread uses it.
 */
final class RecordBatches implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RecordBatches.class);
    private static final int MAX_STEPS = 4096;
    private static final int MAX_BYTES = 8 << 20;
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(500);
    private static final long RETRY_DELAY_MILLIS = 1000;

    private final StoreSession session;
    private final LineParser parser;
    private final Supplier<Optional<SourcePosition>> committed;
    private final @Nullable TransactionContext transactions;
    private final Map<String, String> partition;
    private final Set<String> skipped;
    private @Nullable ChangeReader reader;
    private @Nullable RetentionHold hold;
    private ChangeReader.@Nullable Step pending;
    private String lastFailure = "";

    /** @param transactions null unless the connector defines the boundaries of Kafka's transactions */
    RecordBatches(
            ConnectorSettings settings,
            Supplier<Optional<SourcePosition>> committed,
            @Nullable TransactionContext transactions) {

        this.committed = committed;
        this.transactions = transactions;
        session = new StoreSession(settings);
        parser = new LineParser(settings);
        partition = SourcePosition.partitionOf(settings.store());
        skipped = new HashSet<>(settings.skippedOperations());
        if (!settings.sendsTombstones()) {
            skipped.add("");
        }
    }

    /** Waits briefly for records. The records before a failure are returned first, and the next call meets the failure again. */
    List<SourceRecord> next() throws InterruptedException {
        Batch batch = new Batch();
        try {
            fill(batch);
            lastFailure = "";
        } catch (ClientException | ConnectException e) {
            Optional.ofNullable(reader).ifPresent(ChangeReader::close);
            if (pending != null && !isTemporary(e)) {
                // The changes before a gap are committed, so that moving the offset past the gap skips none of them.
                release(batch, new ChangeReader.Step(pending.change(), pending.after(), true));
            }
            if (batch.records.isEmpty()) {
                retryOrThrow(e);
            }
        }
        if (transactions != null && batch.lastBoundary != null) {
            transactions.commitTransaction(batch.lastBoundary);
        }
        return batch.records;
    }

    @Override
    public void close() {
        Optional.ofNullable(reader).ifPresent(ChangeReader::close);
        Optional.ofNullable(hold).ifPresent(RetentionHold::close);
    }

    private void fill(Batch batch) throws InterruptedException {
        ChangeReader changes = reader == null ? start() : reader;
        long startBytes = parser.bytesParsed();
        for (int i = 0; i < MAX_STEPS && parser.bytesParsed() - startBytes < MAX_BYTES; i++) {
            ChangeReader.Step step = changes.next(batch.records.isEmpty() ? POLL_TIMEOUT : Duration.ZERO)
                    .orElse(null);
            if (step == null) {
                return;
            }
            Change change = step.change();
            if (change != null && !skipped.contains(change.operation())) {
                release(batch, pending);
                pending = step;
            } else if (pending != null && step.isBoundary()) {
                release(batch, new ChangeReader.Step(pending.change(), step.after(), true));
            } else if (pending == null) {
                requireNonNull(hold).recordSkip(step.after());
            }
        }
    }

    private void release(Batch batch, ChangeReader.@Nullable Step step) {
        if (step != null) {
            SourceRecord record = requireNonNull(step.change()).toRecord(partition, step.after());
            batch.records.add(record);
            batch.lastBoundary = step.isBoundary() ? record : batch.lastBoundary;
            requireNonNull(hold).recordDelivery(step.after());
            pending = null;
        }
    }

    private ChangeReader start() throws InterruptedException {
        Optional<SourcePosition> stored = committed.get();
        SourcePosition start = stored.isPresent() ? stored.get() : session.findStart();
        if (stored.isEmpty()) {
            session.hold(start);
        }
        hold = new RetentionHold(session, committed, stored, start);
        reader = new ChangeReader(session, parser, start);
        return reader;
    }

    private static boolean isTemporary(RuntimeException failure) {
        return failure instanceof RetriableException
                || (failure instanceof ClientException refused && refused.status() == 0);
    }

    private void retryOrThrow(RuntimeException failure) throws InterruptedException {
        if (!isTemporary(failure)) {
            throw failure;
        }
        if (!lastFailure.equals(failure.getMessage())) {
            lastFailure = String.valueOf(failure.getMessage());
            LOG.warn("{} The connector keeps trying.", lastFailure);
        }
        Thread.sleep(RETRY_DELAY_MILLIS);
    }

    /** A Kafka transaction ends at a batch's last boundary, so it holds as many source transactions as have arrived. */
    private static final class Batch {
        final List<SourceRecord> records = new ArrayList<>();

        @Nullable
        SourceRecord lastBoundary;
    }
}
