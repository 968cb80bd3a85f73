package dev.cistern.sink.http;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.sink.RecordRefusedException;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.api.sink.SinkPosition;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.api.sink.SinkWriter;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * Posts one batch at a time, and repeats it under the same id until the receiver accepts or refuses it. Only the sink's
 * thread uses it, and an interrupt ends its waits.
 */
final class WebhookWriter implements SinkWriter {
    /** Storing the position takes a sync, so under a backlog it is done only this often. A crash repeats what was sent since. */
    private static final long COMMIT_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Endpoint endpoint;
    private final SinkContext context;
    private final Batch batch;
    private long committedAtNanos = System.nanoTime();
    private boolean hasSent;
    private boolean isCommitDue;

    WebhookWriter(SinkTarget target, SinkContext context) {
        this.context = context;
        endpoint = Endpoint.of(target);
        batch = new Batch(context.newRenderer(), target.settings().get(WebhookKeys.BATCH_SIZE));
    }

    @Override
    public Optional<SinkPosition> connect() {
        return Optional.empty();
    }

    @Override
    public void write(LogRecord record) {
        try {
            batch.add(record, this::deliver);
        } catch (CisternException e) {
            throw e.kind() == CisternException.Kind.CONFLICT ? RecordRefusedException.of(record.offset(), e) : e;
        }
    }

    @Override
    public boolean isEmpty() {
        return batch.isEmpty() && !hasSent;
    }

    @Override
    public boolean isFull() {
        return isCommitDue;
    }

    @Override
    public void commit(SinkPosition position) {
        if (!batch.isEmpty()) {
            deliver(batch.take());
        }
        hasSent = false;
        isCommitDue = false;
        committedAtNanos = System.nanoTime();
    }

    @Override
    public void close() {
        context.reportRetry(null);
    }

    private void deliver(Batch.Body body) {
        String id = "msg_" + UUID.randomUUID();
        Backoff backoff = new Backoff();
        try {
            while (!tryToDeliver(id, body, backoff)) {
                isCommitDue = true;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw CisternException.retry(
                    "The sink was stopped during a request", "It sends those records again when it starts");
        }
        context.reportRetry(null);
        hasSent = true;
        isCommitDue |= System.nanoTime() - committedAtNanos >= COMMIT_INTERVAL_NANOS;
    }

    /** Returns false, after a wait, if the request must be repeated. */
    private boolean tryToDeliver(String id, Batch.Body body, Backoff backoff) throws InterruptedException {
        String failure;
        Optional<String> retryAfter = Optional.empty();
        try {
            Endpoint.Response response = endpoint.post(id, body.json());
            if (response.isSuccess()) {
                return true;
            }
            if (!response.isTemporary()) {
                throw refusal(response, body);
            }
            failure = "The webhook at " + endpoint + " answers with " + response;
            retryAfter = response.retryAfter();
        } catch (IOException e) {
            failure = "Cannot post to " + endpoint + ": " + e.getMessage();
        }
        Duration wait = backoff.next(retryAfter, Instant.now());
        context.reportRetry(CisternException.retry(
                        failure,
                        "Check the receiver; Cistern sends the batch again after " + wait.toMillis() / 1000.0 + " s")
                .getMessage());
        Thread.sleep(wait.toMillis());
        return false;
    }

    private CisternException refusal(Endpoint.Response response, Batch.Body body) {
        String remedy = switch (response.status()) {
            case 301, 302, 303, 307, 308 -> "Cistern follows no redirect, so put the final address into url";
            case 401, 403 -> "Check secret, user and password, and start the sink";
            case 404, 405, 410 -> "Correct url, or the receiver, and start the sink";
            case 413 -> "Lower batch.size or raise the receiver's limit, and start the sink";
            default ->
                "Correct the receiver and start the sink, or skip the batch by moving the sink to offset "
                        + (body.lastOffset() + 1);
        };
        return CisternException.fatal("The webhook at " + endpoint + " refuses a batch with " + response, remedy);
    }
}
