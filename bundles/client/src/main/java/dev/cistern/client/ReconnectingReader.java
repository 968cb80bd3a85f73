package dev.cistern.client;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Returns each line of one log once and in order, reconnecting as often as necessary. Not thread-safe. */
final class ReconnectingReader {
    private final StoreApi api;
    private final Map<String, String> parameters;
    private final RetryPolicy retryPolicy;
    private @Nullable StreamingResponse response;
    private long nextOffset;

    /** How many lines of the record at {@link #nextOffset} have been returned, and how many of them this connection has yet to repeat. */
    private int returnedLines;

    private int repeatedLines;

    /** The query parameters must include the log id and any table filter; they are sent with every connection. */
    ReconnectingReader(StoreApi api, Map<String, String> parameters, long nextOffset, RetryPolicy retryPolicy) {
        this.api = api;
        this.parameters = new LinkedHashMap<>(parameters);
        this.nextOffset = nextOffset;
        this.retryPolicy = retryPolicy;
    }

    /** The offset to reconnect from. Every earlier record that passes the filter has been returned. */
    long nextOffset() {
        return nextOffset;
    }

    /** Moves past the record of the last line, for a caller that knows it to have no further one. */
    void finishRecord() {
        moveTo(nextOffset + 1);
    }

    /** Returns the next line, or null if the deadline passes first. */
    @Nullable
    Message next(Deadline deadline) throws InterruptedException {
        retryPolicy.requireOpen();
        while (response != null || retryPolicy.awaitNextAttempt(deadline)) {
            try {
                return read(deadline);
            } catch (IOException e) {
                disconnect();
                api.failOver();
                retryPolicy.recordFailure(e);
            } catch (ClientException e) {
                disconnect();
                throw e;
            }
        }
        return null;
    }

    private @Nullable Message read(Deadline deadline) throws IOException, InterruptedException {
        if (response == null) {
            parameters.putAll(Map.of("from", String.valueOf(nextOffset), "follow", "true"));
            response = api.records(parameters);
            repeatedLines = returnedLines;
        }
        StreamingResponse stream = response;
        if (api.awaitSuccess(stream, deadline) == null) {
            return null;
        }
        for (byte[] line = stream.wholeLine(deadline); line != null; line = stream.wholeLine(deadline)) {
            long offset = Message.offsetOf(line);
            moveTo(offset < 0 ? StoreApi.nextOffsetIn(line).orElse(nextOffset) : offset);
            retryPolicy.recordSuccess();
            if (offset >= 0 && repeatedLines-- <= 0) {
                repeatedLines = 0;
                return new Message(offset, returnedLines++, line);
            }
        }
        return null;
    }

    private void moveTo(long offset) {
        if (offset != nextOffset) {
            nextOffset = offset;
            returnedLines = 0;
            repeatedLines = 0;
        }
    }

    private void disconnect() {
        if (response != null) {
            api.release(response);
            response = null;
        }
    }
}
