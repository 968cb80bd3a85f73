package dev.cistern.itests.reliability;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Checks that many stores together fit in one heap of 512 MB. */
@Tag("slow")
class ManyStoresIT {
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    private final MySqlServer server = new MySqlServer("many-stores", List.of("--max-connections=1000"));
    private final MySql mysql = server.client();
    private final Installation cistern = new Installation("cistern-many", Map.of("JAVA_MAX_MEM", "512M"))
            .optimised()
            .start();
    private final List<StoreClient> stores = new ArrayList<>();

    @AfterEach
    void stop() {
        cistern.close();
        server.close();
        assertThat(cistern.read("data/log/karaf.log")).doesNotContain("OutOfMemoryError");
    }

    @Test
    void aHundredStoresCaptureAServerOfFiveThousandTables() {
        for (int database = 0; database < 100; database++) {
            String name = "d" + database;
            mysql.recreate(name);
            mysql.execute(IntStream.range(0, 50)
                    .mapToObj(i -> "CREATE TABLE " + name + ".t" + i
                            + " (id INT PRIMARY KEY, a TEXT, b DATE, c INT, d INT, e INT)")
                    .toArray(String[]::new));
        }
        IntStream.range(0, 100).forEach(database -> create("d" + database));
        for (int database = 0; database < 100; database++) {
            String name = "d" + database;
            mysql.execute(IntStream.range(0, 50)
                    .mapToObj(i -> "INSERT INTO " + name + ".t" + i + " (id) VALUES (1)")
                    .toArray(String[]::new));
        }
        awaitRecords(150);
    }

    @Test
    void manyStoresCaptureTheSameLargeRowAndLargeTransaction() {
        mysql.recreate("big");
        mysql.execute("CREATE TABLE big.t (id INT PRIMARY KEY, v LONGBLOB)");
        IntStream.range(0, 10).forEach(i -> create("big"));
        mysql.execute("INSERT INTO big.t VALUES (0, REPEAT(RANDOM_BYTES(1024), 30 * 1024))");
        awaitRecords(3);
        IntStream.range(0, 40).forEach(i -> create("big"));
        mysql.execute(
                "SET cte_max_recursion_depth = 13000",
                "INSERT INTO big.t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 13000) SELECT i, RANDOM_BYTES(1000) FROM n");
        awaitRecords(13_002);
    }

    private void create(String database) {
        stores.add(cistern.api().store("s" + stores.size()).create(mysql.storeSettings(database)));
    }

    private void awaitRecords(long count) {
        for (StoreClient store : stores) {
            JsonNode status = Await.value(
                    "the rows",
                    TIMEOUT,
                    store::status,
                    now -> now.path("nextOffset").asLong() >= count || now.hasNonNull("error"));
            assertThat(status.path("error").asText("")).isEmpty();
            cistern.api().send("GET", "/health", null).ok();
        }
    }
}
