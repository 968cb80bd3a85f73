package dev.cistern.client;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where a subscription starts. Finding it fails at once if no address of Cistern can be reached. */
record StartPosition(String logId, long offset) {
    /** Resolves the parameters of a request for records, whose limit must be 0. */
    static StartPosition of(StoreApi api, Map<String, String> parameters) throws InterruptedException {
        return read(api, () -> api.records(parameters), record -> {});
    }

    /** Passes on the kept rows, and returns the position that follows them. */
    static StartPosition afterRows(StoreApi api, Map<String, String> filter, Consumer<ChangeRecord> action)
            throws InterruptedException {
        try {
            return read(api, () -> api.rows(filter), action);
        } catch (StoreReplacedException conflict) {
            // The request names no log, so a conflict means that a table is not kept or not complete.
            throw new ClientException(conflict.status(), String.valueOf(conflict.getMessage()), null);
        }
    }

    /** Another address is tried only until the first row, since the action must not get a row twice. */
    private static StartPosition read(StoreApi api, Supplier<StreamingResponse> request, Consumer<ChangeRecord> action)
            throws InterruptedException {
        AtomicBoolean hasRows = new AtomicBoolean();
        for (int addressesLeft = api.addressCount() - 1; ; addressesLeft--) {
            try {
                return readResponse(api, request.get(), action.andThen(row -> hasRows.set(true)));
            } catch (IOException e) {
                if (addressesLeft == 0 || hasRows.get()) {
                    throw RetryPolicy.unreachable(api.toString(), e);
                }
                api.failOver();
            }
        }
    }

    private static StartPosition readResponse(StoreApi api, StreamingResponse response, Consumer<ChangeRecord> action)
            throws IOException, InterruptedException {
        try {
            HttpResponse.ResponseInfo head = requireNonNull(api.awaitSuccess(response, Deadline.never()));
            String logId = head.headers()
                    .firstValue("Cistern-Log-Id")
                    .orElseThrow(() -> new IOException("The response did not come from Cistern"));
            while (true) {
                byte[] line = requireNonNull(response.line(Deadline.never()));
                Map<String, @Nullable Object> fields = JsonReader.object(line);
                if (fields.get("nextOffset") instanceof Long offset) {
                    return new StartPosition(logId, offset);
                }
                if ("error".equals(fields.get("op")) && fields.get("status") instanceof Long status) {
                    throw StoreApi.failure(status.intValue(), fields);
                }
                action.accept(new ChangeRecord(fields, line.length));
            }
        } finally {
            api.release(response);
        }
    }
}
