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
 * An HTTP response that is read line by line, with backpressure. The JDK's own body streams are not used, because they
 * have no timeout and ignore interrupts.
 *
 * <p>The HTTP client's threads queue events, and one thread reads them. Any thread may call {@link #close}.
 */
final class StreamingResponse implements AutoCloseable {
    /** Cistern sends a heartbeat every few seconds, so a connection that is idle for this long is dead. */
    private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(20);

    /** Each request for more buffers wakes the HTTP client's thread, so many are requested at once. Each holds up to 16 KB. */
    private static final int BUFFERS_PER_REQUEST = 16;

    private static final Object END = new Object();

    /** In order: the status and headers, lists of body buffers, and finally {@link #END} or a Throwable. */
    private final BlockingQueue<Object> events = new LinkedBlockingQueue<>();

    private final CompletableFuture<?> exchange;
    private final Deque<ByteBuffer> buffers = new ArrayDeque<>();
    private ByteArrayOutputStream partialLine = new ByteArrayOutputStream();
    private HttpResponse.@Nullable ResponseInfo head;
    private volatile Flow.@Nullable Subscription flow;
    private long received;
    private long idleNanos;
    private boolean ended;

    StreamingResponse(HttpClient http, HttpRequest request) {
        exchange = http.sendAsync(request, info -> {
            events.add(info);
            return HttpResponse.BodySubscribers.fromSubscriber(new Body());
        });
        exchange.thenRun(() -> events.add(END)).exceptionally(failure -> {
            events.add(failure);
            return null;
        });
    }

    /** Returns the status and the headers, or null if the deadline passes first. */
    HttpResponse.@Nullable ResponseInfo head(Deadline deadline) throws IOException, InterruptedException {
        while (head == null && receive(deadline)) {
            if (ended) {
                throw new IOException("The connection was closed");
            }
        }
        return head;
    }

    /**
     * Returns the next line without its line feed, or null if the deadline passes first. The last line of a complete
     * body needs no line feed. After the end of the body, every call returns an empty line.
     */
    byte @Nullable [] line(Deadline deadline) throws IOException, InterruptedException {
        while (!fillLine() && !ended) {
            if (!receive(deadline)) {
                return null;
            }
        }
        byte[] line = partialLine.toByteArray();
        partialLine = new ByteArrayOutputStream();
        return line;
    }

    /** Like {@link #line}, but fails if the body ends before a line feed, as it does when a proxy cuts it off. */
    byte @Nullable [] wholeLine(Deadline deadline) throws IOException, InterruptedException {
        byte[] line = line(deadline);
        if (ended) {
            throw new IOException("The response ended early");
        }
        return line;
    }

    /** Reads the rest of the body, so that the connection can be reused. */
    void skipRest() throws IOException, InterruptedException {
        while (!ended) {
            receive(Deadline.never());
        }
    }

    @Override
    public void close() {
        events.add(new IOException("The connection was closed"));
        Flow.Subscription body = flow;
        if (exchange.cancel(true) && body != null) {
            body.cancel();
        }
    }

    /** Moves received bytes into the partial line. Returns true once the line is complete. */
    private boolean fillLine() {
        for (ByteBuffer buffer = buffers.peek(); buffer != null; buffer = buffers.peek()) {
            int end = buffer.position();
            while (end < buffer.limit() && buffer.get(end) != '\n') {
                end++;
            }
            byte[] part = new byte[end - buffer.position()];
            buffer.get(part);
            partialLine.writeBytes(part);
            if (buffer.hasRemaining()) {
                buffer.get();
                return true;
            }
            buffers.remove();
        }
        return false;
    }

    /** Waits for one event and processes it. Returns false if the deadline passes first. */
    private boolean receive(Deadline deadline) throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        Object event =
                events.poll(Math.min(deadline.nanosLeft(), IDLE_TIMEOUT.toNanos() - idleNanos), TimeUnit.NANOSECONDS);
        idleNanos = event == null ? idleNanos + System.nanoTime() - startNanos : 0;
        if (idleNanos >= IDLE_TIMEOUT.toNanos()) {
            throw new IOException("No data was received for " + IDLE_TIMEOUT.toSeconds() + " s");
        }
        if (event instanceof Throwable failure) {
            throw new IOException(failure);
        } else if (event instanceof HttpResponse.ResponseInfo info) {
            head = info;
        } else if (event instanceof List<?> list) {
            list.forEach(buffer -> buffers.add((ByteBuffer) buffer));
            if (++received % BUFFERS_PER_REQUEST == 0) {
                requireNonNull(flow).request(BUFFERS_PER_REQUEST);
            }
        } else if (END.equals(event)) {
            ended = true;
        }
        return event != null;
    }

    /** Queues the body's buffers. Completion and errors are ignored here, because {@link #exchange} reports both. */
    private final class Body implements Flow.Subscriber<List<ByteBuffer>> {
        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            flow = subscription;
            subscription.request(2L * BUFFERS_PER_REQUEST);
        }

        @Override
        public void onNext(List<ByteBuffer> item) {
            events.add(item);
        }

        @Override
        public void onError(Throwable failure) {}

        @Override
        public void onComplete() {}
    }
}
