package dev.cistern.itests.interfaces;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Tests the web console in a real browser, starting from an empty installation. */
class ConsoleIT extends ConsoleFixture {
    private static final String POSTGRES_ROW = "//tr[@data-plugin='postgres']";

    @Test
    void aNewUserCreatesAStoreAndSeesARowArrive() {
        browser.screenshot("welcome");
        cistern.api()
                .send("DELETE", "/api/v1/features/cistern-reader-mysql", null)
                .ok();
        browser.press("Create a store");
        browser.find("a[href$='reader=mysql']").click();
        browser.press("Install the mysql reader");
        Map.of("name", "seen", "url", MYSQL.url(), "user", MySql.USER, "password", "wrong", "include", "seen.*")
                .forEach(browser::type);
        browser.press("Check the source");
        browser.awaitText("Not ready", "refused the login", "GRANT SELECT");
        browser.type("password", MySql.PASSWORD);
        browser.awaitText("Not checked yet");
        browser.press("Check the source");
        browser.awaitText("Ready", "seen.<script>", "2 of ");
        browser.type("exclude", "*.other");
        browser.awaitText("1 of ");
        browser.screenshot("form");
        browser.type("exclude", "*.other", Keys.ENTER);
        browser.awaitText("Running", "No change has arrived yet");

        browser.press("Records");
        browser.press("Follow live");
        browser.awaitText("Waiting for the next change");
        MYSQL.execute(
                "INSERT INTO " + TABLE + " VALUES (18446744073709551615, '" + MARKUP + "', 1)",
                "UPDATE " + TABLE + " SET n = 2");
        browser.awaitText("seen.<script>", MARKUP, "18446744073709551615", "update");
        assertThat(browser.texts("mark")).containsExactly("1", "2");
        assertThat(browser.texts("main script")).isEmpty();
        browser.screenshot("records");
        MYSQL.execute("SET binlog_row_image = MINIMAL", "UPDATE " + TABLE + " SET n = 3");
        browser.awaitText("untrusted", "unchanged");

        browser.type("start", "3", Keys.ENTER);
        browser.reload();
        browser.awaitText("Offsets 3 to 8");
        assertThat(browser.address()).endsWith("#/stores/seen/records?from=3");
        browser.press("Activity");
        browser.press("seen.<script>");
        browser.awaitText("Offsets 1 to 7");
    }

    @Test
    void aFailureShowsItsRemedyAndAButtonThatAppliesIt() {
        store.create(MYSQL.storeSettings("seen"));
        browser.awaitText("All is well");
        cistern.api()
                .send("POST", "/api/v1/features/cistern-reader-mysql/stop", null)
                .ok();
        browser.awaitText("1 store needs attention", "Waiting");
        browser.press("Install cistern-reader-mysql");
        browser.awaitText("All is well");
        MYSQL.execute("SET binlog_format = STATEMENT", "INSERT INTO seen.other VALUES (1)");
        browser.awaitText("Failed", "logged as a statement", "statements=record");
        browser.screenshot("overview");
        browser.press("Skip ahead…");
        browser.type("to", "next");
        browser.press("Skip and store a gap");
        browser.awaitText("All is well");
        assertThat(store.records("gap")).hasSize(1);
    }

    @Test
    void savingAStaleFormKeepsAConcurrentChange() {
        store.create(MYSQL.storeSettings("seen"));
        browser.press("seen");
        browser.press("Settings");
        browser.type("exclude", "*.other");
        store.send("PATCH", "", Map.of("exclude.columns", "seen.*.note")).ok();
        browser.press("Save");
        JsonNode saved =
                store.awaitStatus("the change", status -> status.get("settings").has("exclude"));
        assertThat(saved.get("settings").has("exclude.columns")).isTrue();
    }

    @Test
    void aSnapshotIsRequestedWatchedAndCancelled() {
        MYSQL.execute(
                "INSERT INTO " + TABLE + " SELECT ID, COLLATION_NAME, 1 FROM information_schema.COLLATIONS",
                "ANALYZE TABLE " + TABLE);
        Map<String, String> settings = MYSQL.storeSettings("seen");
        settings.put("snapshot.rate", "5");
        store.create(settings);
        browser.press("seen");
        browser.press("Snapshot…");
        browser.screenshot("snapshot-order");
        browser.type("include", "seen.<*", Keys.ENTER);
        browser.awaitText("Snapshot of seen.<script>", "0 of 1 table", "of about", "left");
        browser.screenshot("snapshot");

        browser.press("Cancel snapshot…");
        browser.press("End snapshot");
        browser.awaitText("Its snapshot was cancelled");
        browser.press("Records");
        browser.awaitText("snapshot-end", "cancelled", "read");
        browser.screenshot("snapshot-records");
    }

    @Test
    void aDamagedLogIsRepairedFromItsWarning() throws IOException {
        store.create(MYSQL.storeSettings("seen"));
        Files.delete(cistern.home().resolve("stores/seen/manifest"));
        assertThat(store.send("POST", "/verify", null).detail()).contains("damaged");
        browser.press("seen");
        browser.awaitText("manifest is damaged");
        browser.screenshot("damage");
        browser.press("Repair…");
        browser.press("Repair and store a gap");
        store.awaitStatus(
                "the repair", status -> store.send("POST", "/verify", null).status() == 200);
    }

    @Test
    void aCopyIsComparedAndRepaired() {
        store.create(MYSQL.storeSettings("seen"));
        MYSQL.execute(
                "CREATE TABLE seen.names (name VARCHAR(20) PRIMARY KEY, n INT)",
                "INSERT INTO seen.names VALUES ('<b>a', 1), ('b', 2)");
        MYSQL.recreate("seen_copy");
        Map<String, String> settings = CopyTarget.settings(MYSQL, "seen_copy", MYSQL.port());
        settings.putAll(Map.of("store", "seen", "from", "0", "include", "seen.names"));
        try (SinkClient sink = cistern.withSink("jdbc").api().sink("copy")) {
            sink.send("PUT", "", settings).ok();
            store.caughtUp(MYSQL, "seen");
            sink.awaitDelivery(store);
            MYSQL.execute(
                    "UPDATE seen_copy.names SET n = 3 WHERE n = 1", "INSERT INTO seen_copy.names VALUES ('c', 4)");
            browser.press("Sinks");
            browser.press("Compare with the source");
            browser.press("Compare…");
            browser.press("Compare");
            browser.awaitText("The copy differs in 2 rows", "name = <b>a", "Only in the copy");
            browser.screenshot("comparison");
            browser.press("Compare and repair…");
            browser.press("Compare and repair");
            browser.awaitText("Repaired 2 rows");
            browser.press("Sinks");
            browser.awaitText("Deliveries", "Repaired 2 rows");
            browser.screenshot("sinks-compared");
        }
    }

    @Test
    void aSinkIsCreatedInstalledMovedAndDeleted() {
        store.create(MYSQL.storeSettings("seen"));
        MYSQL.execute("INSERT INTO seen.other VALUES (1)");
        KafkaBroker kafka = KafkaBroker.shared();
        SinkClient sink = cistern.api().sink("out");
        // The form lists the stores that the console knew when it was opened.
        browser.awaitText("seen");
        browser.press("Sinks");
        browser.press("New sink");
        browser.type("name", "out");
        browser.type("url", kafka.url());
        browser.type("more", "format = canal-json");
        browser.screenshot("new-sink");
        browser.press("Create and start");
        browser.awaitText("Waiting", "feature:install cistern-sink-kafka");
        browser.screenshot("sink-waiting");
        browser.press("Install cistern-sink-kafka");
        sink.awaitDelivery(store);
        browser.awaitText("Running");
        browser.screenshot("sinks");

        browser.press("Move…");
        browser.type("to", "earliest", Keys.ENTER);
        Await.until("the row once more", () -> kafka.read("seen.seen.other").size() == 2);
        browser.press("Delete…");
        browser.press("Delete");
        browser.awaitText("There is no sink yet");
    }

    @Test
    void aStoreIsEditedStoppedAndDeletedAndItsConsumerMoved() {
        store.create(MYSQL.storeSettings("seen"));
        MYSQL.execute("INSERT INTO seen.other VALUES (1)");
        store.send("PUT", "/consumers/billing", Map.of("offset", 0)).ok();
        browser.press("seen");
        browser.awaitText("seen.other", "billing");
        browser.screenshot("store");
        browser.press("Move…");
        browser.type("to", "2999-01-01 10:00", Keys.ENTER);
        store.awaitStatus(
                "the move",
                status -> store.get("/consumers/billing")
                                .ok()
                                .json()
                                .get("offset")
                                .asInt()
                        == 3);

        browser.press("Settings");
        browser.type("exclude", "seen.other", Keys.ENTER);
        store.awaitStatus(
                "the edit", status -> status.at("/settings/exclude").asText().equals("seen.other"));
        store.awaitRunning();
        browser.press("Stop…");
        browser.press("Stop");
        browser.awaitText("Stopped");
        browser.press("Settings");
        browser.press("Delete…");
        browser.awaitText("Also delete its 3 records");
        browser.find("[name=purge]").sendKeys(" ", Keys.ENTER);
        browser.awaitText("Capture your first database");
    }

    @Test
    void aReaderIsRemovedAndReinstalledFromAnUpload() {
        browser.press("Readers");
        browser.pressIn(POSTGRES_ROW, "Remove");
        browser.press("Remove");
        awaitPostgresReader("Available");
        browser.screenshot("readers");
        browser.find("[type=file]")
                .sendKeys(Workspace.built("features/reader-postgres", ".kar").toString());
        awaitPostgresReader("Running");
        browser.awaitText("It has added the postgres reader");
    }

    private void awaitPostgresReader(String state) {
        Await.until(
                "the reader to be " + state,
                () -> browser.texts("[data-plugin=postgres]").stream().anyMatch(row -> row.contains(state)));
    }

    @Test
    void aFloodOfRowsAndAHugeValueLeaveThePageSmall() {
        store.create(MYSQL.storeSettings("seen"));
        browser.press("seen");
        browser.press("Records");
        browser.press("Follow live");
        browser.awaitText("Waiting for the next change");
        MYSQL.execute(
                "SET cte_max_recursion_depth = 300000",
                "INSERT INTO seen.other WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 300000) SELECT i FROM s",
                "INSERT INTO " + TABLE + " VALUES (1, REPEAT('0123456789', 1000000), 1)");
        browser.awaitText("came too fast to show", "10,000,000 characters");
        assertThat((Long) browser.evaluate("document.body.textContent.length")).isLessThan(50_000);
    }

    @Test
    void otherRolesAndCrossSiteRequestsAreRefused() {
        cistern.addUser("looker", "viewer");
        String page = "/system/console/cistern";
        assertThat(cistern.api(null, null).send("GET", page, null).status()).isEqualTo(401);
        assertThat(cistern.api("looker", "pw")
                        .send("GET", page + Api.STORES, null)
                        .status())
                .isIn(401, 403);
        for (String path : List.of(page + "/api/v1/check", "/system/console/bundles", "/system/console/features")) {
            assertThat(statusFromAnotherSite(path)).isEqualTo(403);
        }
    }

    @Test
    @Tag("slow")
    void theConsoleIsUnavailableWhileItsLoginComponentIsDisabled() {
        browser.open("about:blank");
        String guard = "dev.cistern.webconsole.SameSiteLogin";
        String page = "/system/console/bundles";
        try {
            cistern.shell("scr:disable " + guard);
            Await.until("the console to close", () -> statusFromAnotherSite(page) != 403);
            assertThat(statusFromAnotherSite(page)).isEqualTo(404);
        } finally {
            cistern.shell("scr:enable " + guard);
        }
        Await.until("the console to open", () -> statusFromAnotherSite(page) == 403);
    }

    /** A request that arrives while Jetty's root context restarts can disable the API's servlet. */
    @Test
    void theConsoleStartsWithoutRestartingTheApi() {
        assertThat(bootLog).containsOnlyOnce("Starting Jetty context \"/\"");
    }
}
