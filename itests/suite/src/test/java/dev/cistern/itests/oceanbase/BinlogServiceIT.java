package dev.cistern.itests.oceanbase;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.WriteLoad;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests the cases in which OceanBase's binlog service differs from MySQL. */
class BinlogServiceIT {
    private final BinlogService source = BinlogService.shared();
    private final Map<String, String> settings = source.storeSettings("ob");
    private final StoreClient store = Installation.shared().api().store("ob");

    @BeforeEach
    void createTables() {
        source.recreate("ob");
        source.execute("CREATE TABLE ob.notes (id INT PRIMARY KEY, n INT, body MEDIUMTEXT)");
    }

    @AfterEach
    void purge() {
        store.close();
    }

    @Test
    void aLoginInTheUrlReadsFromThePastThroughDdlAndUnderLoad() {
        String start = source.client().logEnd();
        source.execute(
                "CREATE TABLE ob.later (id INT PRIMARY KEY)",
                "INSERT INTO ob.later VALUES (1)",
                "ALTER TABLE ob.later ADD tablegroup INT, ADD subpartition INT",
                "ALTER TABLE ob.later DROP tablegroup, DROP subpartition",
                "INSERT INTO ob.later VALUES (2)");
        // The service never ends a binlog dump, so the reader's scan for later DDL must stop by itself as the log
        // grows.
        try (WriteLoad load = new WriteLoad(source, "ob", 1)) {
            store.create(Map.of(
                    "url",
                    "oceanbase-binlog://cdc@sales#east:pw@127.0.0.1:" + source.port(),
                    "include",
                    "ob.*",
                    "start",
                    start));
            load.awaitCommits(50);
        }
        store.assertReplayEqualsSelect(source, "ob");
        assertThat(store.status().at("/settings/user").asText()).isEqualTo("cdc@sales#east");
    }

    @Test
    void aLargeValueThatReadsAsNullIsNotTrusted() {
        store.create(settings);
        source.execute(
                "INSERT INTO ob.notes VALUES (1, 1, NULL)",
                "UPDATE ob.notes SET n = 2",
                "UPDATE ob.notes SET body = 'a'",
                "UPDATE ob.notes SET body = NULL",
                "DELETE FROM ob.notes");

        assertThat(store.caughtUp(source, "ob", "insert", "update", "delete"))
                .extracting(record -> record.at("/after/body") + " "
                        + record.path("unchanged").size() + " "
                        + record.path("untrusted").size())
                .containsExactly("null 0 0", " 1 1", "\"a\" 0 1", "null 0 0", " 0 1");
    }

    @Test
    void aTypeThatTheServiceCannotConvertIsNamedByTheCheckAndStopsTheStore() {
        source.execute("CREATE TABLE ob.flags (id INT PRIMARY KEY, bits BIT(32))");
        store.create(settings);
        assertThat(store.send("POST", "/check", null).ok().body())
                .contains("\"ready\":true", "The binlog can be read", "cannot convert ob.flags.bits");

        source.execute("INSERT INTO ob.flags VALUES (1, 1)");
        assertThat(store.awaitState("FAILED")).contains("cannot convert ob.flags.bits", "exclude.columns");
    }

    @Test
    void aRefusedLoginShowsTheExpectedFormat() {
        settings.put("user", "cdc");

        assertThat(store.put(settings).awaitState("FAILED"))
                .contains("OceanBase at", "name@tenant#cluster")
                .doesNotContain("MySQL");
    }
}
