package dev.cistern.itests.interfaces;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Browser;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** Opens the console of an empty installation in a real browser, and fails a test at any warning of the browser. */
abstract class ConsoleFixture {
    static final MySql MYSQL = MySqlServer.plain().client();
    static final String MARKUP = "<script>alert(1)</script>";
    static final String TABLE = "seen.`<script>`";

    static Installation cistern;
    static Browser browser;
    static String bootLog;

    final StoreClient store = cistern.api().store("seen");

    /** Set by a test that makes a request fail, which the browser logs. */
    boolean expectsRefusals;

    @BeforeAll
    static void start() {
        cistern = new Installation("cistern-console", Map.of()).start();
        browser = new Browser();
        Await.until("the console", () -> statusFromAnotherSite("/system/console/cistern") == 403);
        bootLog = cistern.read("data/log/karaf.log");
    }

    @AfterAll
    static void stop() {
        browser.close();
        cistern.close();
    }

    @BeforeEach
    void logIn() {
        MYSQL.recreate("seen");
        MYSQL.execute(
                "CREATE TABLE " + TABLE + " (id BIGINT UNSIGNED PRIMARY KEY, note LONGTEXT, n INT)",
                "CREATE TABLE seen.other (id INT)");
        browser.open("http://admin:" + cistern.api().password() + "@127.0.0.1:"
                + cistern.api().port() + "/");
        browser.awaitText("Capture your first database");
    }

    @AfterEach
    void assertNoBrowserWarnings() {
        List<String> warnings = browser.consoleWarnings();
        assertThat(
                        browser.evaluate(
                                "performance.getEntriesByType('resource').every(file => new URL(file.name).origin === location.origin)"))
                .isEqualTo(true);
        browser.open("about:blank");
        store.close();
        assertThat(warnings)
                .filteredOn(warning -> !expectsRefusals || !warning.contains("Failed to load resource"))
                .isEmpty();
    }

    static int statusFromAnotherSite(String path) {
        return cistern.api()
                .send("POST", path, null, "Origin", "https://elsewhere.example")
                .status();
    }
}
