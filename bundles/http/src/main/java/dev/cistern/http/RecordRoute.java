package dev.cistern.http;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.ReadRequest;
import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.FilterRules;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.servlet.http.HttpServletResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Streams records. Each stream has a container thread, which sleeps at the end of the log until a commit wakes it. */
final class RecordRoute implements Route.Handler {
    static final String LOG_ID = "The log that the offsets belong to; another gets 409";

    private static final Logger LOG = LoggerFactory.getLogger(RecordRoute.class);

    /** Below the container's thread limit, so that other requests are still served. */
    private static final int MAX_STREAMS = 256;

    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final long HEARTBEAT_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final Administration admin;
    private final Semaphore streams = new Semaphore(MAX_STREAMS);
    private volatile boolean closed;

    RecordRoute(Administration admin) {
        this.admin = admin;
    }

    Route route(String request) {
        return Route.of(
                        request,
                        Access.CONSUMER,
                        "Streams records, one JSON object a line",
                        Route.Content.other("application/x-ndjson"),
                        this)
                .with("from", "An offset, earliest or latest")
                .with("since", "Start at the first transaction that committed at or after this time")
                .with("consumer", "Start at this consumer's offset")
                .with("limit", "The most records to send")
                .with("include", "Globs of the tables to send")
                .with("exclude", "Globs of the tables to leave out")
                .with(
                        "format",
                        "json by default; debezium-json, debezium-json-schema, debezium-json-readable or canal-json")
                .with("follow", "true waits for more at the end of the log")
                .with("logId", LOG_ID);
    }

    @Override
    public void handle(Exchange call) throws IOException {
        if (!streams.tryAcquire()) {
            throw new HttpProblem(
                    429, MAX_STREAMS + " streams are open, which is the limit. Close one, or try again later.");
        }
        try {
            ReadRequest request = requestOf(call);
            try (RecordStream stream = admin.read(call.store(), request)) {
                call.response().setHeader(Exchange.LOG_ID_HEADER, stream.logId());
                call.response().setContentType("application/x-ndjson");
                send(stream, request.follow(), call.response());
            }
        } finally {
            streams.release();
        }
    }

    /** Ends every stream within a second. */
    void close() {
        closed = true;
    }

    private void send(RecordStream stream, boolean follow, HttpServletResponse response) throws IOException {
        OutputStream out = response.getOutputStream();
        ByteWriter lines = new ByteWriter();
        long lastSentNanos = System.nanoTime();
        boolean sentWholeLines = true;
        try {
            // The first batch does not wait, so that a follower gets the headers at once.
            for (Duration patience = Duration.ZERO; stream.read(lines.clear(), patience); patience = PATIENCE) {
                if (closed) {
                    throw new HttpProblem(503, "The API is stopping. Read again from your offset.");
                }
                if (lines.size() == 0 && follow && System.nanoTime() - lastSentNanos >= HEARTBEAT_NANOS) {
                    mark("heartbeat", stream, lines);
                }
                if (lines.size() > 0 || patience.isZero()) {
                    out.write(lines.array(), 0, lines.size());
                    out.flush();
                    lastSentNanos = System.nanoTime();
                    sentWholeLines = endsLine(lines, sentWholeLines);
                }
            }
            mark("end", stream, lines);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            if (!response.isCommitted() && lines.size() == 0) {
                throw e;
            }
            HttpProblem problem = HttpProblem.of(e);
            if (problem.status() == HttpServletResponse.SC_INTERNAL_SERVER_ERROR) {
                LOG.warn("A stream of records failed at offset {}", stream.nextOffset(), e);
            }
            // Inside a large record's line, the answer can only be cut off.
            if (endsLine(lines, sentWholeLines)) {
                lines.put(problem.asLine());
            }
        }
        out.write(lines.array(), 0, lines.size());
    }

    private static boolean endsLine(ByteWriter lines, boolean ifEmpty) {
        return lines.size() == 0 ? ifEmpty : lines.array()[lines.size() - 1] == '\n';
    }

    private static void mark(String op, RecordStream stream, ByteWriter lines) {
        lines.putUtf8("{\"op\":\"" + op + "\",\"nextOffset\":" + stream.nextOffset() + "}\n");
    }

    private static ReadRequest requestOf(Exchange call) {
        String limit = call.parameter("limit");
        return new ReadRequest(
                call.parameter("from"),
                call.parameter("since"),
                call.parameter("consumer"),
                limit == null ? Long.MAX_VALUE : Exchange.wholeNumber("limit", limit),
                FilterRules.ofTables(call.parameter("include"), call.parameter("exclude")),
                call.parameter("format"),
                call.flag("follow"),
                call.logId());
    }
}
