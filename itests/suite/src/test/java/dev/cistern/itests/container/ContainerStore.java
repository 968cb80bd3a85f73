package dev.cistern.itests.container;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.ReadRequest;
import dev.cistern.api.admin.RecordQuery;
import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.storage.Order;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Replica;
import java.time.Duration;
import java.util.List;

/** Reads one store through the {@link Administration} service, for tests that run inside the container. */
record ContainerStore(Administration admin, String name) {
    void awaitState(StoreState state) {
        Await.value(state.name(), () -> admin.status(name), status -> status.state() == state);
    }

    void assertReplayEqualsSelect(Database source, String namespace) {
        String marker = Replica.commitMarker(source, namespace);
        Replica replica = new Replica();
        Await.until("the marker row", () -> {
            read(String.valueOf(replica.nextOffset()), null).forEach(replica::apply);
            return replica.hasSeen(marker);
        });
        replica.assertEquals(source, namespace);
    }

    List<JsonNode> read(String from, String consumer) {
        RecordStream stream = admin.read(
                name,
                new ReadRequest(
                        RecordQuery.of(from, FilterRules.EVERYTHING),
                        Order.OLDEST_FIRST,
                        consumer,
                        Long.MAX_VALUE,
                        null,
                        false,
                        null));
        ByteWriter lines = new ByteWriter();
        boolean more = true;
        while (more) {
            more = Await.unchecked(() -> stream.read(lines, Duration.ZERO));
        }
        return lines.toString().lines().map(Api::parse).toList();
    }
}
