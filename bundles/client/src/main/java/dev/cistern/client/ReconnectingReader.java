package dev.cistern.client;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Returns each record of one log once and in order, reconnecting as often as necessary. Not thread-safe. */
final class ReconnectingReader {
    private final StoreApi api;
    private final Map<String, String> parameters;
    private final RetryPolicy retryPolicy;
    private @Nullable StreamingResponse response;
    private long nextOffset;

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

    /** Returns the next record, or null if the deadline passes first. */
    @Nullable
    ChangeRecord next(Deadline deadline) throws InterruptedException {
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

    private @Nullable ChangeRecord read(Deadline deadline) throws IOException, InterruptedException {
        if (response == null) {
            parameters.putAll(Map.of("from", String.valueOf(nextOffset), "follow", "true"));
            response = api.records(parameters);
        }
        StreamingResponse stream = response;
        if (api.awaitSuccess(stream, deadline) == null) {
            return null;
        }
        // A truncated line fails to parse with an IOException, so the reader reconnects and receives it again.
        for (byte[] line = stream.line(deadline); line != null; line = stream.line(deadline)) {
            Map<String, @Nullable Object> fields = JsonReader.object(line);
            if ("error".equals(fields.get("op")) && fields.get("status") instanceof Long status) {
                throw StoreApi.failure(status.intValue(), fields);
            }
            retryPolicy.recordSuccess();
            if (fields.get("offset") instanceof Long offset) {
                nextOffset = offset + 1;
                return new ChangeRecord(fields, line.length);
            }
            if (fields.get("nextOffset") instanceof Long offset) {
                nextOffset = offset;
            }
        }
        return null;
    }

    private void disconnect() {
        if (response != null) {
            api.release(response);
            response = null;
        }
    }
}
