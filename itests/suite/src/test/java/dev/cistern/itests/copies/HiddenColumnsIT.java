package dev.cistern.itests.copies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.StoreClient;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks that a column in {@code exclude.columns} stays out of the log, even when it or its table is renamed. */
class HiddenColumnsIT {
    private static final String PII = "pii";

    private final StoreClient store = Installation.shared().api().store(PII);
    private TestServer server;

    @AfterEach
    void purge() {
        store.close();
        server.endAsSource(PII);
        server.database().recreate(PII);
    }

    @ParameterizedTest
    @EnumSource
    void anExcludedColumnStaysHiddenThroughAnOnlineMigrationAndRenames(TestServer source) {
        store.create(settings(source, "pii.u.ssn"));
        sql(
                "INSERT INTO u VALUES (1, 'SECRET', 'shown1')",
                source == TestServer.MYSQL
                        ? "CREATE TABLE _u_gho LIKE u"
                        : "CREATE TABLE _u_gho (LIKE u INCLUDING ALL)",
                "INSERT INTO _u_gho SELECT * FROM u",
                "ALTER TABLE u RENAME TO _u_del",
                "ALTER TABLE _u_gho RENAME TO u",
                "ALTER TABLE u RENAME COLUMN ssn TO tax",
                "INSERT INTO u VALUES (2, 'SECRET', 'shown2')");
        store.caughtUp(source.database(), PII);
        store.stop();
        sql(
                "ALTER TABLE u RENAME TO people",
                "INSERT INTO people VALUES (3, 'SECRET', 'shown3')",
                "ALTER TABLE people RENAME COLUMN tax TO code",
                "ALTER TABLE people RENAME TO folk",
                "INSERT INTO folk VALUES (4, 'SECRET', 'shown4')");
        store.start();
        store.caughtUp(source.database(), PII);
        store.snapshot("").awaitSnapshot("DONE");
        assertThat(store.get("/records").body())
                .contains("shown1", "shown2", "shown3", "shown4")
                .doesNotContain("SECRET");
    }

    @ParameterizedTest
    @EnumSource
    void aMistypedPatternIsRefusedWithTheNearestName(TestServer source) {
        store.put(settings(source, "pii.u.snn"));
        assertThat(store.awaitState("FAILED")).contains("matches no column", "pii.u.ssn");
    }

    @Test
    void aDatabasesNameIsNotTakenForASchema() {
        store.put(settings(TestServer.POSTGRES, "app.u.ssn"));
        assertThat(store.awaitState("FAILED")).contains("matches no column", "pii.u.ssn");
    }

    @ParameterizedTest
    @EnumSource
    void aTableThatWasTemporarilyExcludedGetsAGap(TestServer source) {
        Map<String, String> settings = settings(source, "pii.u.ssn");
        settings.put("include", "pii.*,pie.*");
        store.create(settings);
        assertThat(store.status().get("warnings").toString()).contains("No table matches pie.*");
        sql("INSERT INTO u VALUES (1, 'SECRET', 'a')");
        store.caughtUp(source.database(), PII);
        store.send("PATCH", "", Map.of("exclude", "pii.u")).ok();
        sql("UPDATE u SET note = 'b'");
        store.caughtUp(source.database(), PII);
        store.send("PATCH", "", Map.of("exclude", "")).ok();
        assertThat(store.caughtUp(source.database(), PII, "gap"))
                .extracting(gap -> gap.get("table").asText())
                .containsExactly("u");
    }

    private Map<String, String> settings(TestServer source, String hidden) {
        server = source;
        Map<String, String> settings = source.asSource(PII);
        sql("CREATE TABLE u (id INT PRIMARY KEY, ssn VARCHAR(11), note VARCHAR(20))");
        settings.put("exclude.columns", hidden);
        return settings;
    }

    private void sql(String... statements) {
        server.sql(PII, statements);
    }
}
