package dev.cistern.itests.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;

/** One sink, over HTTP. Closing it deletes the sink. */
public record SinkClient(Api api, String path) implements AutoCloseable {
    /** Takes further settings as keys and values in turn. */
    public SinkClient put(String store, String url, String... more) {
        Map<String, String> settings = new HashMap<>(Map.of("store", store, "url", url));
        for (int i = 0; i < more.length; i += 2) {
            settings.put(more[i], more[i + 1]);
        }
        send("PUT", "", settings).ok();
        return this;
    }

    public Api.Answer send(String method, String suffix, Object body) {
        return api.send(method, path + suffix, body);
    }

    public JsonNode status() {
        return send("GET", "", null).ok().json();
    }

    /** Waits for a state, and returns the error that goes with it. */
    public String awaitState(String state) {
        return resource().awaitState(state);
    }

    /** Waits until all that the store holds now is in the target. */
    public void awaitDelivery(StoreClient store) {
        long end = store.awaitStatus(
                        "a record", status -> status.path("nextOffset").asLong() > 0)
                .get("nextOffset")
                .asLong();
        resource()
                .awaitStatus("the delivery", status -> status.path("nextOffset").asLong() >= end);
    }

    @Override
    public void close() {
        send("DELETE", "", null);
    }

    /** A sink shows its state as a store does. */
    private StoreClient resource() {
        return new StoreClient(api, path);
    }
}
