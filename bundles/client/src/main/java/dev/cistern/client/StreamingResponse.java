package dev.cistern.client;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An answer that is read line by line as it arrives, and no faster. The JDK's own streams have no timeout, and outlast an
 * interrupt. Any thread may close it.
 */
final class StreamingResponse implements AutoCloseable {
    /** Followers get a heartbeat every few seconds, so a link that is silent for this long is dead. */
    private static final Duration SILENCE = Duration.ofSeconds(20);

    private static final Object END = new Object();

    /** The head, then lists of buffers, then the end or a failure. */
    private final BlockingQueue<Object> arrivals = new LinkedBlockingQueue<>();

    private final CompletableFuture<?> exchange;
    private final Deque<ByteBuffer> buffers = new ArrayDeque<>();
    private ByteArrayOutputStream partial = new ByteArrayOutputStream();
    private HttpResponse.@Nullable ResponseInfo head;
    private volatile Flow.@Nullable Subscription flow;
    private long silentNanos;
    private boolean ended;

    StreamingResponse(HttpClient http, HttpRequest request) {
        exchange = http.sendAsync(request, info -> {
            arrivals.add(info);
            return HttpResponse.BodySubscribers.fromSubscriber(new Body());
        });
        exchange.thenRun(() -> arrivals.add(END)).exceptionally(failure -> {
            arrivals.add(failure);
            return null;
        });
    }

    /** Null if the time ran out first. */
    HttpResponse.@Nullable ResponseInfo head(Deadline deadline) throws IOException, InterruptedException {
        while (head == null && receive(deadline)) {
            if (ended) {
                throw new IOException("The connection was closed");
            }
        }
        return head;
    }

    /** Null if the time ran out first. The last line of a complete answer needs no line break, and is followed by empty ones. */
    byte @Nullable [] line(Deadline deadline) throws IOException, InterruptedException {
        while (!fillLine() && !ended) {
            if (!receive(deadline)) {
                return null;
            }
        }
        byte[] line = partial.toByteArray();
        partial = new ByteArrayOutputStream();
        return line;
    }

    /** Reads to the end, so that the connection can be used again. */
    void skipRest() throws IOException, InterruptedException {
        while (!ended) {
            receive(Deadline.never());
        }
    }

    @Override
    public void close() {
        arrivals.add(new IOException("The connection was closed"));
        Flow.Subscription body = flow;
        if (exchange.cancel(true) && body != null) {
            body.cancel();
        }
    }

    private boolean fillLine() {
        for (ByteBuffer buffer = buffers.peek(); buffer != null; buffer = buffers.peek()) {
            int end = buffer.position();
            while (end < buffer.limit() && buffer.get(end) != '\n') {
                end++;
            }
            byte[] part = new byte[end - buffer.position()];
            buffer.get(part);
            partial.writeBytes(part);
            if (buffer.hasRemaining()) {
                buffer.get();
                return true;
            }
            buffers.remove();
        }
        return false;
    }

    private boolean receive(Deadline deadline) throws IOException, InterruptedException {
        long began = System.nanoTime();
        Object arrival =
                arrivals.poll(Math.min(deadline.nanosLeft(), SILENCE.toNanos() - silentNanos), TimeUnit.NANOSECONDS);
        silentNanos = arrival == null ? silentNanos + System.nanoTime() - began : 0;
        if (silentNanos >= SILENCE.toNanos()) {
            throw new IOException("Nothing came for " + SILENCE.toSeconds() + " s");
        }
        if (arrival instanceof Throwable failure) {
            throw new IOException(failure);
        } else if (arrival instanceof HttpResponse.ResponseInfo info) {
            head = info;
        } else if (arrival instanceof List<?> list) {
            list.forEach(buffer -> buffers.add((ByteBuffer) buffer));
            requireNonNull(flow).request(1);
        } else if (END.equals(arrival)) {
            ended = true;
        }
        return arrival != null;
    }

    /** The exchange reports the end and any failure. */
    private final class Body implements Flow.Subscriber<List<ByteBuffer>> {
        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            flow = subscription;
            subscription.request(4);
        }

        @Override
        public void onNext(List<ByteBuffer> item) {
            arrivals.add(item);
        }

        @Override
        public void onError(Throwable failure) {}

        @Override
        public void onComplete() {}
    }
}
