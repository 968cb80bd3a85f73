package dev.cistern.client;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Yields each record of one log once, in order, over as many connections as that takes. */
final class ReconnectingReader {
    private final StoreApi api;
    private final Map<String, String> parameters;
    private final RetryPolicy retries;
    private @Nullable StreamingResponse answer;
    private long nextOffset;

    /** The parameters hold the log's id and the filter. */
    ReconnectingReader(StoreApi api, Map<String, String> parameters, long nextOffset, RetryPolicy retries) {
        this.api = api;
        this.parameters = new LinkedHashMap<>(parameters);
        this.nextOffset = nextOffset;
        this.retries = retries;
    }

    /** All that is wanted before it has been yielded. */
    long nextOffset() {
        return nextOffset;
    }

    /** Null if the time ran out first. */
    @Nullable
    ChangeRecord next(Deadline deadline) throws InterruptedException {
        retries.requireOpen();
        while (answer != null || retries.awaitTurn(deadline)) {
            try {
                return read(deadline);
            } catch (IOException e) {
                disconnect();
                retries.failed(e);
            } catch (ClientException e) {
                disconnect();
                throw e;
            }
        }
        return null;
    }

    private @Nullable ChangeRecord read(Deadline deadline) throws IOException, InterruptedException {
        if (answer == null) {
            parameters.putAll(Map.of("from", String.valueOf(nextOffset), "follow", "true"));
            answer = api.records(parameters);
        }
        StreamingResponse stream = answer;
        if (api.accepted(stream, deadline) == null) {
            return null;
        }
        // A line that was cut off is no JSON, so it ends the connection and comes again.
        for (byte[] line = stream.line(deadline); line != null; line = stream.line(deadline)) {
            Map<String, @Nullable Object> fields = JsonReader.object(line);
            if ("error".equals(fields.get("op")) && fields.get("status") instanceof Long status) {
                throw StoreApi.failure(status.intValue(), fields);
            }
            retries.succeeded();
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
        if (answer != null) {
            api.release(answer);
            answer = null;
        }
    }
}
