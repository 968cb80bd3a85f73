package dev.cistern.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.copies.TableContents;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.TestCluster;
import dev.cistern.itests.harness.TestCluster.Node;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.harness.WriteLoad;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A single machine becomes a member, and the last member of a lost cluster becomes a single machine again. */
@Tag("slow")
class MigrationIT {
    @Test
    void aStoreKeepsItsLogOffsetsRowsAndSinkOnTheWayIntoAClusterAndOut() throws IOException {
        MySql mysql = MySqlServer.plain().client();
        mysql.recreate("moving");
        mysql.recreate("moving_copy");
        WriteLoad.createTables(mysql, "moving");
        try (TestCluster cluster =
                new TestCluster("migration", Map.of("JAVA_MAX_MEM", "256M", "CISTERN_FEATURES", "cistern-sink-jdbc"))) {
            Node single = cluster.node("c");
            String members = single.cistern().setVariable("CISTERN_CLUSTER", null);
            StoreClient own = single.cistern().start().withSink("jdbc").api().store("shop");
            Map<String, String> settings = mysql.storeSettings("moving");
            settings.putAll(Map.of("keep", "all", "segment.size", "64KB"));
            own.create(settings).awaitKeptRows();
            Map<String, String> target = CopyTarget.settings(mysql, "moving_copy", mysql.port());
            target.put("store", "shop");
            single.api().sink("copy").send("PUT", "", target).ok();
            try (WriteLoad load = new WriteLoad(mysql, "moving", 1)) {
                load.awaitCommits(300);
            }
            own.awaitMarker(mysql, "moving");
            own.send("PUT", "/consumers/app", Map.of("offset", 5)).ok();
            List<JsonNode> before = own.records();
            String logId = own.status().get("logId").asText();
            assertThat(single.cistern().shell("bundle:list -s")).doesNotContain("dev.cistern.cluster");
            assertThat(cluster.status(single).get("members")).isEmpty();
            single.cistern().stop();

            single.cistern().setVariable("CISTERN_CLUSTER", members);
            cluster.start();
            Node other = cluster.node("a");
            StoreClient store = other.api().store("shop");
            store.awaitRunning();
            cluster.awaitAllUp();
            Await.until("the rows on a", () -> store.get("/rows").status() == 200);
            single.cistern().kill();
            mysql.execute("UPDATE moving.ledger SET version = version + 1");
            store.assertReplayEqualsSelect(mysql, "moving");
            other.api().sink("copy").awaitDelivery(store);
            assertThat(store.status().get("logId").asText()).isEqualTo(logId);
            assertThat(store.records()).startsWith(before.toArray(JsonNode[]::new));
            assertThat(store.get("/consumers/app").json().get("offset").asInt()).isEqualTo(5);
            store.assertKeptRowsEqualSelect(mysql, "moving", List.of("ledger"));

            store.send("PUT", "/consumers/app", Map.of("offset", 6)).ok();
            cluster.node("b").cistern().kill();
            other.cistern().stop();
            other.cistern().setVariable("CISTERN_CLUSTER", null);
            other.cistern().start();
            assertThat(store.awaitState("WAITING")).contains("belongs to a member of a cluster");
            other.cistern().stop();
            Workspace.delete(other.data().resolve(".cluster"));
            other.cistern().start().withSink("jdbc");
            mysql.execute("DELETE FROM moving.ledger WHERE id % 2 = 0");
            store.assertReplayEqualsSelect(mysql, "moving");
            assertThat(store.get("/consumers/app").json().get("offset").asInt()).isEqualTo(6);
            other.api().sink("copy").awaitDelivery(store);
            TableContents.assertEqual(mysql, "moving", mysql, "moving_copy", List.of("ledger", "marker"));
        }
    }
}
