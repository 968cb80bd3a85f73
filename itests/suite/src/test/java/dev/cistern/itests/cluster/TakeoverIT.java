package dev.cistern.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.copies.TableContents;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.TestCluster;
import dev.cistern.itests.harness.TestCluster.Node;
import dev.cistern.itests.harness.WriteLoad;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The short takeover: three members, a store that takes its snapshot, and a copy, of which the leader is killed. */
class TakeoverIT {
    @Test
    void anotherMemberGoesOnInMidSnapshotAndAllEndUpEqual() throws Exception {
        MySql mysql = MySqlServer.plain().client();
        mysql.recreate("takeover");
        mysql.recreate("takeover_copy");
        try (TestCluster cluster = new TestCluster(
                                "takeover", Map.of("JAVA_MAX_MEM", "256M", "CISTERN_FEATURES", "cistern-sink-jdbc"))
                        .start();
                WriteLoad load = new WriteLoad(mysql, "takeover", 1, Duration.ofMillis(30), 2000)) {
            mysql.execute(
                    "INSERT INTO takeover.ledger WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) SELECT -i, 0, 1, 'old' FROM n");
            Map<String, String> settings = mysql.storeSettings("takeover");
            settings.putAll(Map.of("start", "snapshot", "snapshot.chunk", "20", "snapshot.rate", "50"));
            StoreClient store = cluster.withSink("jdbc").api().store("shop").create(settings);
            Map<String, String> target = CopyTarget.settings(mysql, "takeover_copy", mysql.port());
            target.put("store", "shop");
            SinkClient copy = cluster.api().sink("copy");
            copy.send("PUT", "", target).ok();
            store.awaitStatus(
                    "the first rows", status -> status.at("/snapshot/rows").asLong() > 0);
            copy.awaitDelivery(store);
            cluster.awaitAllUp();
            Node leader = cluster.leaderOf("shop");
            List<JsonNode> seen = leader.api().store("shop").records();
            cluster.membersExcept(leader)
                    .get(0)
                    .api()
                    .store("shop")
                    .send("PUT", "/consumers/app", Map.of("offset", seen.size()))
                    .ok();
            assertThat(store.status().at("/snapshot/state").asText()).isEqualTo("RUNNING");

            leader.cistern().kill();
            cluster.avoid(List.of(leader));
            store.awaitStatus(
                    "a takeover",
                    status -> status.get("state").asText().equals("RUNNING")
                            && !status.get("node").asText().equals(leader.name()));
            store.send("PATCH", "", Map.of("snapshot.rate", "")).ok();
            cluster.restart(List.of(leader));
            load.close();

            store.assertReplayAfterSnapshotEqualsSelect(mysql, "takeover");
            copy.awaitDelivery(store);
            TableContents.assertEqual(mysql, "takeover", mysql, "takeover_copy", List.of("ledger", "marker"));
            List<JsonNode> all = store.records();
            assertThat(all).startsWith(seen.toArray(JsonNode[]::new));
            for (Node node : cluster.awaitAllUp().members()) {
                StoreClient own = node.api().store("shop");
                assertThat(own.records()).isEqualTo(all);
                assertThat(own.get("/consumers/app").ok().json().get("offset").asInt())
                        .isEqualTo(seen.size());
            }
            leader.api().store("shop").assertKeptRowsEqualSelect(mysql, "takeover", List.of("ledger"));
        }
    }
}
