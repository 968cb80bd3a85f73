package dev.cistern.http;

import static dev.cistern.http.Route.route;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.ReadRequest;
import dev.cistern.api.admin.RecordQuery;
import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.admin.RowsRequest;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.storage.Order;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.servlet.http.HttpServletResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Streams a store's records, its kept rows or an undo. Each stream occupies a container thread, which sleeps at the end of the log
 * until a commit wakes it. Any thread may call {@link #close}.
 */
final class RecordRoute implements Route.Handler {
    static final String LOG_ID_DESCRIPTION =
            "The id of the log that your offsets belong to. If the store now has another log, the response is 409";

    private static final String FORMAT_DESCRIPTION =
            "json by default; debezium-json, debezium-json-schema, debezium-json-readable or canal-json";
    private static final String KEY_DESCRIPTION =
            "It is a JSON object, or the value of a key of one column, and include must name one table";
    private static final String JSON_LINES = "application/x-ndjson";

    private static final Logger LOG = LoggerFactory.getLogger(RecordRoute.class);

    /** Lower than {@code maxThreads} in {@code org.ops4j.pax.web.cfg}, so that other requests are still served. */
    private static final int MAX_STREAMS = 256;

    private static final Duration POLL_TIMEOUT = Duration.ofSeconds(1);
    private static final long HEARTBEAT_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** What a response holds. Only records have control lines between them. */
    private enum Body {
        RECORDS,
        FOLLOWED_RECORDS,
        SQL
    }

    private interface StreamOpener {
        RecordStream open() throws InterruptedException;
    }

    private final Administration admin;
    private final Semaphore streams = new Semaphore(MAX_STREAMS);
    private volatile boolean closed;

    RecordRoute(Administration admin) {
        this.admin = admin;
    }

    Route declare(String request) {
        return withQuery(route(request, Access.CONSUMER, "Streams records as one JSON object per line")
                        .respondsWith(Route.Content.ofMediaType(JSON_LINES), this))
                .withParameter("order", "asc (the default), or desc for the newest first")
                .withParameter("consumer", "Start at this consumer's stored offset, if it has one")
                .withParameter("limit", "The maximum number of records to send")
                .withParameter("format", FORMAT_DESCRIPTION)
                .withParameter("follow", "If true, keep the stream open and wait for new records")
                .withParameter("logId", LOG_ID_DESCRIPTION);
    }

    Route declareRows(String request) {
        return route(
                        request,
                        Access.CONSUMER,
                        "Streams the kept rows as read records, and then the offset from which their changes follow")
                .respondsWith(Route.Content.ofMediaType(JSON_LINES), this::sendRows)
                .withParameter("key", "Send only the row with this key. " + KEY_DESCRIPTION)
                .withParameter("at", "Send the rows as they were just before this offset or time")
                .withParameter("include", "Comma-separated patterns of the tables to send; by default all kept tables")
                .withParameter(
                        "partial",
                        "If true, leave out the tables that are not kept, and answer 503 while a kept one is incomplete")
                .withParameter("exclude", "Comma-separated patterns of the tables to leave out")
                .withParameter("format", FORMAT_DESCRIPTION)
                .withParameter("logId", LOG_ID_DESCRIPTION);
    }

    Route declareUndo(String request) {
        return withQuery(route(
                        request,
                        Access.CONSUMER,
                        "Returns SQL that undoes the selected changes in the source; it needs tx, since or from")
                .respondsWith(
                        Route.Content.ofMediaType("text/plain"),
                        exchange -> stream(exchange, Body.SQL, () -> admin.undo(exchange.store(), queryOf(exchange)))));
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        ReadRequest request = requestOf(exchange);
        stream(
                exchange,
                request.follow() ? Body.FOLLOWED_RECORDS : Body.RECORDS,
                () -> admin.read(exchange.store(), request));
    }

    private void sendRows(Exchange exchange) throws IOException {
        RowsRequest request = new RowsRequest(
                tablesOf(exchange),
                exchange.parameter("key"),
                exchange.parameter("at"),
                exchange.parameter("format"),
                exchange.logId(),
                exchange.booleanParameter("partial"));
        stream(exchange, Body.RECORDS, () -> admin.readRows(exchange.store(), request));
    }

    private void stream(Exchange exchange, Body body, StreamOpener opener) throws IOException {
        if (!streams.tryAcquire()) {
            throw new HttpProblem(
                    429, MAX_STREAMS + " streams are open, which is the limit. Close one, or try again later.");
        }
        try (RecordStream stream = opener.open()) {
            exchange.response().setHeader(Exchange.LOG_ID_HEADER, stream.logId());
            exchange.response().setContentType(body == Body.SQL ? "text/plain;charset=UTF-8" : JSON_LINES);
            send(stream, body, exchange.response());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new HttpProblem(503, "The API is stopping. Try again.");
        } finally {
            streams.release();
        }
    }

    /** Makes every open stream end at its next poll, which is within a second. */
    void close() {
        closed = true;
    }

    private void send(RecordStream stream, Body body, HttpServletResponse response) throws IOException {
        OutputStream out = response.getOutputStream();
        ByteWriter lines = new ByteWriter();
        long lastSentNanos = System.nanoTime();
        boolean atLineBoundary = true;
        try {
            // The first read does not wait, so that a client with follow=true gets the headers at once.
            for (Duration timeout = Duration.ZERO; stream.read(lines.clear(), timeout); timeout = POLL_TIMEOUT) {
                if (closed) {
                    throw new HttpProblem(503, "The API is stopping. Read again from your offset.");
                }
                if (lines.size() == 0
                        && body == Body.FOLLOWED_RECORDS
                        && System.nanoTime() - lastSentNanos >= HEARTBEAT_NANOS) {
                    appendControlLine("heartbeat", stream, lines);
                }
                if (lines.size() > 0 || timeout.isZero()) {
                    out.write(lines.array(), 0, lines.size());
                    out.flush();
                    lastSentNanos = System.nanoTime();
                    atLineBoundary = endsLine(lines, atLineBoundary);
                }
            }
            if (body != Body.SQL) {
                appendControlLine("end", stream, lines);
            }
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
            // If part of a large record's line has been sent, an error line would corrupt that line. The response is
            // then just cut off, which the client detects by the missing end line.
            if (body != Body.SQL && endsLine(lines, atLineBoundary)) {
                lines.put(problem.toErrorLine());
            }
        }
        out.write(lines.array(), 0, lines.size());
    }

    private static boolean endsLine(ByteWriter lines, boolean ifEmpty) {
        return lines.size() == 0 ? ifEmpty : lines.array()[lines.size() - 1] == '\n';
    }

    private static void appendControlLine(String op, RecordStream stream, ByteWriter lines) {
        lines.putUtf8("{\"op\":\"" + op + "\",\"nextOffset\":" + stream.nextOffset() + "}\n");
    }

    private static ReadRequest requestOf(Exchange exchange) {
        String limit = exchange.parameter("limit");
        return new ReadRequest(
                queryOf(exchange),
                orderOf(exchange),
                exchange.parameter("consumer"),
                limit == null ? Long.MAX_VALUE : Exchange.parseNonNegativeLong("limit", limit),
                exchange.parameter("format"),
                exchange.booleanParameter("follow"),
                exchange.logId());
    }

    private static Route withQuery(Route route) {
        return route.withParameter("from", "Where to start: an offset, earliest (the default) or latest")
                .withParameter("since", "Start at the first transaction that committed at or after this time")
                .withParameter(
                        "until",
                        "End before this offset, or before the first transaction that committed at or after this time")
                .withParameter("include", "Comma-separated patterns of the tables to select")
                .withParameter("exclude", "Comma-separated patterns of the tables to leave out")
                .withParameter("key", "Select the changes of the row with this key. " + KEY_DESCRIPTION)
                .withParameter("op", "Comma-separated ops to select, such as update,delete")
                .withParameter("tx", "Select the transaction with this id");
    }

    private static RecordQuery queryOf(Exchange exchange) {
        return new RecordQuery(
                exchange.parameter("from"),
                exchange.parameter("since"),
                exchange.parameter("until"),
                tablesOf(exchange),
                exchange.parameter("key"),
                exchange.parameter("op"),
                exchange.parameter("tx"));
    }

    private static Order orderOf(Exchange exchange) {
        String order = exchange.parameterOrEmpty("order");
        if (!order.matches("(?i)|asc|desc")) {
            throw new HttpProblem(400, "order cannot be '" + order + "'. Give asc or desc.");
        }
        return order.equalsIgnoreCase("desc") ? Order.NEWEST_FIRST : Order.OLDEST_FIRST;
    }

    private static FilterRules tablesOf(Exchange exchange) {
        return FilterRules.ofTables(exchange.parameter("include"), exchange.parameter("exclude"));
    }
}
