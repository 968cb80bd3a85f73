package dev.cistern.client;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A response with a store's kept rows, and the offset at which their changes go on. It cannot be resumed. Use it from one thread. */
public final class KeptRows implements AutoCloseable {
    private final StoreApi api;
    private final StreamingResponse response;
    private final String logId;
    private @Nullable Message next;
    private long nextOffset;

    private KeptRows(StoreApi api, StreamingResponse response) throws IOException, InterruptedException {
        this.api = api;
        this.response = response;
        logId = requireNonNull(api.awaitSuccess(response, Deadline.never()))
                .headers()
                .firstValue("Cistern-Log-Id")
                .orElseThrow(() -> new IOException("The response did not come from Cistern"));
        readAhead();
    }

    /** Tries each address once. */
    static KeptRows open(StoreApi api, Supplier<StreamingResponse> request) throws InterruptedException {
        for (int addressesLeft = api.addressCount() - 1; ; addressesLeft--) {
            StreamingResponse response = request.get();
            KeptRows opened = null;
            try {
                opened = new KeptRows(api, response);
                return opened;
            } catch (IOException e) {
                if (addressesLeft == 0) {
                    throw RetryPolicy.unreachable(api.toString(), e);
                }
                api.failOver();
            } finally {
                if (opened == null) {
                    api.release(response);
                }
            }
        }
    }

    public String logId() {
        return logId;
    }

    /** The offset of the first change that the rows do not reflect. It is known before any row is read. */
    public long nextOffset() {
        return nextOffset;
    }

    /**
     * Waits for the next row. Empty after the last one.
     *
     * @throws ClientException with the status 0 if the response is cut off
     */
    public Optional<Message> next() throws InterruptedException {
        Optional<Message> row = Optional.ofNullable(next);
        try {
            if (row.isPresent()) {
                readAhead();
            }
            return row;
        } catch (IOException e) {
            throw RetryPolicy.unreachable(api.toString(), e);
        }
    }

    @Override
    public void close() {
        api.release(response);
    }

    private void readAhead() throws IOException, InterruptedException {
        byte[] line = requireNonNull(response.wholeLine(Deadline.never()));
        long offset = Message.offsetOf(line);
        next = offset < 0 ? null : new Message(offset, 0, line);
        nextOffset = offset < 0
                ? StoreApi.nextOffsetIn(line).orElseThrow(() -> new IOException("The response has no end line"))
                : offset + 1;
    }
}
