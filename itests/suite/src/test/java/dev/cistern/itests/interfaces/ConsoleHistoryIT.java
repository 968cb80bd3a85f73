package dev.cistern.itests.interfaces;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Tests the console's search, rows and undo, and what it shows and offers when something is wrong. */
@Tag("slow")
class ConsoleHistoryIT extends ConsoleFixture {
    @Test
    void aNewUserFindsAMistakeAndUndoesIt() {
        MYSQL.execute(
                "CREATE TABLE seen.orders (id INT PRIMARY KEY, total DECIMAL(8,2), note TEXT)",
                "INSERT INTO seen.orders VALUES (4711, 9.90, '" + MARKUP + "'), (4712, 5, NULL)");
        browser.press("Create a store");
        browser.find("a[href$='reader=postgres']").click();
        browser.awaitText("postgresql://");
        browser.type("name", "seen");
        browser.find("a[href$='reader=mysql']").click();
        browser.awaitText("such as mysql://");
        Map.of("url", MYSQL.url(), "user", MySql.USER, "password", MySql.PASSWORD, "include", "seen.orders")
                .forEach(browser::type);
        browser.find("[name=existing][value=snapshot]").click();
        browser.screenshot("existing-rows");
        browser.press("Create and start");
        browser.awaitText("Complete");
        Await.until(
                "the counts",
                () -> browser.texts("tbody tr").stream().anyMatch(row -> row.startsWith("seen.orders 0 0 0 2 ")));

        MYSQL.execute("UPDATE seen.orders SET total = 0");
        store.awaitStatus("the update", status -> store.records("update").size() == 2);
        browser.press("Rows");
        browser.press("seen.orders");
        browser.awaitText(MARKUP, "0.00", "2 rows");
        browser.screenshot("rows");
        browser.type("at", store.records("update").get(0).get("offset").asText(), Keys.ENTER);
        browser.awaitText("9.90");
        browser.press("History");
        browser.awaitText("Undo this change…");
        assertThat(browser.texts(".timeline mark")).containsExactly("9.90", "0.00");
        assertThat(browser.texts("main script")).isEmpty();
        browser.screenshot("history");

        browser.press("Undo");
        browser.awaitText("seen.orders: 2 updates");
        browser.screenshot("largest");
        browser.press("Undo…");
        browser.awaitText("Undoes 2 changes", "SET `total` = 9.90");
        browser.screenshot("undo");
        String script = (String)
                browser.evaluate("fetch(document.querySelector('a[download]').href).then(response => response.text())");
        Workspace.run(MySqlServer.plain().clientCommand("mysql"), script);
        assertThat(MYSQL.query("SELECT SUM(total) FROM seen.orders")).containsExactly(List.of("14.90"));

        browser.emulateWidth(360);
        try {
            for (String page : List.of(
                    "",
                    "new",
                    "sinks",
                    "readers",
                    "stores/seen",
                    "stores/seen/records",
                    "stores/seen/rows?include=seen.orders",
                    "stores/seen/undo",
                    "stores/seen/undo?from=0",
                    "stores/seen/settings")) {
                browser.evaluate("location.hash = '#/" + page + "'");
                Await.pause(Duration.ofMillis(300));
                browser.awaitNoText("Loading…");
                browser.screenshot("phone-" + page.replaceAll("\\W", "-"));
                assertThat(browser.evaluate(
                                "document.documentElement.scrollWidth <= document.documentElement.clientWidth"))
                        .as(page)
                        .isEqualTo(true);
            }
        } finally {
            browser.endEmulation();
        }
    }

    @Test
    void recordsArePagedByMatchesAndShownAgain() {
        store.create(MYSQL.storeSettings("seen"));
        String numbers = "WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < %d) SELECT i";
        MYSQL.execute(
                "SET cte_max_recursion_depth = 9000",
                "INSERT INTO " + TABLE + " (id) " + numbers.formatted(120) + " FROM s",
                "INSERT INTO seen.other " + numbers.formatted(6000) + " FROM s");
        store.awaitStatus("the rows", status -> status.get("nextOffset").asInt() == 6124);
        browser.press("seen");
        browser.press("seen.<script>");
        browser.awaitText("Offsets 21 to 120");
        assertThat(browser.texts(".pager")).hasSize(2);
        browser.press("Earlier");
        browser.awaitText("Offsets 1 to 20");
        browser.press("Latest");
        browser.awaitText("Offsets 21 to 120");

        MYSQL.execute("DELETE FROM " + TABLE + " WHERE id = 1");
        store.awaitStatus("the delete", status -> status.get("nextOffset").asInt() == 6127);
        browser.press("Show");
        browser.awaitText("Offsets 22 to 6,125");
        browser.type("start", "2026-02-31", Keys.ENTER);
        browser.awaitText("There is no such time as 2026-02-31");
    }

    @Test
    void aHangIsNotShownAsAllIsWellAndItsErrorGoesAway() {
        expectsRefusals = true;
        store.create(MYSQL.storeSettings("seen"));
        browser.awaitText("All is well");
        signal("STOP");
        try {
            browser.awaitText("The status is unknown", "Cistern is not responding");
        } finally {
            signal("CONT");
        }
        browser.awaitText("All is well");

        browser.press("seen");
        cistern.kill();
        browser.press("Records");
        Await.until("the page's own error", () -> browser.texts("[role=alert]").size() == 2);
        cistern.start();
        browser.awaitText("No records here");
        browser.awaitNoText("not responding");
    }

    @Test
    void afterAPurgedBinlogOneButtonLeadsToARepairedCopy() {
        try (MySqlServer server = new MySqlServer("console-purged", List.of());
                SinkClient copy = cistern.withSink("jdbc").api().sink("copy");
                SinkClient stream = cistern.withSink("kafka").api().sink("stream")) {
            MySql source = server.client();
            source.recreate("seen");
            MYSQL.recreate("seen_copy");
            store.create(source.storeSettings("seen"));
            source.execute("CREATE TABLE seen.t (id INT PRIMARY KEY)", "INSERT INTO seen.t VALUES (1)");
            Map<String, String> settings = CopyTarget.settings(MYSQL, "seen_copy", MYSQL.port());
            settings.put("store", "seen");
            copy.send("PUT", "", settings).ok();
            stream.put("seen", KafkaBroker.shared().url(), "topic.prefix", "purged")
                    .awaitDelivery(store);
            copy.awaitDelivery(store);
            store.stop();
            source.execute("UPDATE seen.t SET id = 2");
            server.purge();
            store.start();

            browser.press("Check the source");
            browser.awaitText("Not ready", "Position");
            browser.type("include", "seen.t");
            browser.type("user", "somebody");
            browser.awaitText("Not checked yet");
            browser.type("user", MySql.USER);
            browser.press("Check the source");
            browser.awaitText("Not ready");
            browser.press("Skip ahead…");
            browser.awaitText("They are lost");
            assertThat(browser.texts("dialog").get(0)).doesNotContain("next skips");
            browser.screenshot("purged");
            browser.press("Skip and store a gap");
            Await.until(
                    "the repair",
                    () -> MYSQL.query("SELECT id FROM seen_copy.t").equals(List.of(List.of("2"))));

            store.awaitSnapshot("DONE");
            store.send("POST", "/reposition?to=now", null).ok();
            browser.press("Sinks");
            browser.press("Repair with a snapshot");
            browser.awaitNoText("The log has a gap");
            stream.awaitDelivery(store);
        }
    }

    @Test
    void aSinkIsCheckedMovedAndDeletedWithItsStore() {
        expectsRefusals = true;
        store.create(MYSQL.storeSettings("seen"));
        MYSQL.recreate("seen_copy");
        MYSQL.execute(
                "DROP USER IF EXISTS newcomer",
                "CREATE USER newcomer IDENTIFIED BY 'pw'",
                "GRANT SELECT ON seen_copy.* TO newcomer");
        SinkClient sink = cistern.withSink("jdbc").api().sink("copy");
        browser.awaitText("seen");
        browser.press("Sinks");
        browser.awaitText("Kinds of sink", "Kafka, a topic per table");
        browser.press("New sink");
        Map.of("name", "copy", "url", "jdbc:" + MYSQL.url() + "/seen_copy", "user", "newcomer", "password", "pw")
                .forEach(browser::type);
        browser.press("Check the target");
        browser.awaitText("Not ready", "lacks CREATE on seen_copy");
        browser.screenshot("sink-check");
        MYSQL.execute(browser.texts(".statements pre").get(0));
        browser.awaitText("may create and write");
        browser.press("Create and start");
        browser.press("Stop");
        sink.awaitState("STOPPED");
        MYSQL.execute(
                "SET cte_max_recursion_depth = 2000",
                "INSERT INTO " + TABLE
                        + " (id) WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 1500) SELECT i FROM s");
        browser.press("Stores");
        browser.press("1 sink is stopped and behind");
        browser.screenshot("sink-kinds");
        browser.press("Start");
        sink.awaitDelivery(store);

        MYSQL.execute("DELETE FROM seen_copy.`<script>` WHERE id = 7");
        browser.press("Move…");
        browser.awaitText("loses the skipped changes");
        assertThat(browser.find("[name=to]").getDomProperty("value")).isEmpty();
        browser.type("to", String.format(Locale.ROOT, "%,d", store.nextOffset()), Keys.ENTER);
        browser.awaitText("Repaired 1 row");
        browser.press("Move…");
        browser.type("to", "2999-01-01 10:00:00", Keys.ENTER);
        browser.awaitNoText("loses the skipped changes");

        store.send("PUT", "/consumers/billing", Map.of("offset", 5)).ok();
        browser.press("seen");
        browser.press("Add…");
        browser.type("id", "billing", Keys.ENTER);
        browser.awaitText("The consumer billing already exists");
        assertThat(store.get("/consumers/billing").json().get("offset").asInt()).isEqualTo(5);
        browser.press("Cancel");

        browser.press("Delete…");
        browser.awaitText("Its sink copy will get no more changes");
        browser.find("[name=withSinks]").click();
        browser.press("Delete");
        browser.awaitText("The store is deleted");
        assertThat(sink.send("GET", "", null).status()).isEqualTo(404);
        browser.press("seen");
        browser.awaitText("Activity");
        assertThat(browser.texts(".title button")).doesNotContain("Start");
    }

    private static void signal(String name) {
        Workspace.run(
                new ProcessBuilder(
                        "sh", "-c", "kill -" + name + " " + cistern.process().pid()),
                "");
    }
}
