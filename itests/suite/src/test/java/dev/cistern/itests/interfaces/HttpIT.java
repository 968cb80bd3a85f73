package dev.cistern.itests.interfaces;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the routes of the HTTP API, their error responses and their required roles. */
class HttpIT {
    private static final Installation CISTERN = Installation.shared();
    private static final MySql MYSQL = MySqlServer.plain().client();

    private final Api api = CISTERN.api();
    private final StoreClient store = api.store("web");
    private final Map<String, String> settings = MYSQL.storeSettings("web");

    /** Stores three transactions. Offsets 0-3 change both tables, 4-6 only table b, and 7-9 only table a. */
    @BeforeEach
    void storeWithThreeTransactions() {
        MYSQL.recreate("web");
        MYSQL.execute("CREATE TABLE web.a (id INT PRIMARY KEY, pad TEXT)", "CREATE TABLE web.b (id INT PRIMARY KEY)");
        store.create(settings);
        MYSQL.execute(
                "BEGIN",
                "INSERT INTO web.a (id) VALUES (1)",
                "INSERT INTO web.b VALUES (1)",
                "COMMIT",
                "DO SLEEP(0.01)",
                "INSERT INTO web.b VALUES (2)",
                "INSERT INTO web.a (id) VALUES (2)");
        store.awaitStatus("ten records", status -> status.get("nextOffset").asLong() == 10);
    }

    @AfterEach
    void purge() {
        store.close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "                          | 0 1 2 3 4 5 6 7 8 9 end:10",
                "from=8                    | 8 9 end:10",
                "from=latest               | end:10",
                "from=earliest&limit=2     | 0 1 end:2",
                "limit=0                   | end:0",
                "include=web.a             | 0 1 3 7 8 9 end:10",
                "exclude=WEB.A&from=2      | 2 3 4 5 6 end:10",
                "include=web.a&from=4&limit=1 | 7 end:8",
                "since=2000-01-01T00:00:00%2B02:00&limit=1 | 0 end:1",
                "since=2999-01-01T00:00:00Z | end:10",
                "follow=true&limit=1&format=json | 0 end:1"
            })
    void recordsAreSelected(String query, String expected) {
        assertThat(offsets(store.get("/records?" + requireNonNullElse(query, ""))))
                .isEqualTo(expected);
    }

    @Test
    void sinceStartsAtTheFirstTransactionFromThatTime() {
        String time = store.records("begin").get(1).get("time").asText();
        assertThat(offsets(store.get("/records?limit=1&since=" + time))).isEqualTo("4 end:5");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "from=11            | 416 | past the end",
                "from=-1            | 400 | an offset, earliest or latest",
                "since=yesterday    | 400 | a time with its zone",
                "from=0&since=2000-01-01T00:00:00Z | 400 | one of them",
                "limit=many         | 400 | whole number",
                "follow=yes         | 400 | true or false",
                "form=3             | 400 | no parameter form",
                "from=1&from=2      | 400 | twice",
                "include=web        | 400 | needs 2 parts",
                "format=xml         | 400 | Use one of canal-json, debezium-json",
                "consumer=nobody    | 404 | has no offset",
                "logId=another      | 409 | made anew"
            })
    void badReadsAreExplained(String query, int status, String detail) {
        Api.Response response = store.get("/records?" + query);
        assertThat(response.status()).isEqualTo(status);
        assertThat(response.headers().firstValue("Content-Type")).hasValue("application/problem+json");
        assertThat(response.detail()).contains(detail);
    }

    @Test
    void aFollowerGetsHeartbeatsAndThenNewRecords() throws IOException {
        try (BufferedReader lines = api.stream(store.path() + "/records?from=latest&follow=true")) {
            assertThat(lines.readLine()).isEqualTo("{\"op\":\"heartbeat\",\"nextOffset\":10}");
            MYSQL.execute("DELETE FROM web.b WHERE id = 2");
            assertThat(lines.lines()
                            .filter(line -> !line.contains("heartbeat"))
                            .limit(3)
                            .map(line -> Api.parse(line).get("op").asText()))
                    .containsExactly("begin", "delete", "commit");

            store.close();
            assertThat(lines.lines().filter(line -> !line.contains("heartbeat")))
                    .singleElement()
                    .asString()
                    .startsWith("{\"op\":\"error\"");
        }
    }

    @Test
    void aConsumerResumesAtItsOffset() {
        assertThat(offsets(store.get("/records?consumer=billing&from=9"))).isEqualTo("9 end:10");
        assertThat(store.send("PUT", "/consumers/billing", Map.of("offset", 7)).status())
                .isEqualTo(200);

        Api.Response resumed = store.get("/records?consumer=billing&from=earliest");
        assertThat(offsets(resumed)).isEqualTo("7 8 9 end:10");
        assertThat(resumed.headers().firstValue("Cistern-Log-Id"))
                .hasValue(store.status().get("logId").asText());
        assertThat(store.get("/consumers/billing").body()).isEqualTo("{\"offset\":7}\n");
        assertThat(store.get("/consumers").body()).startsWith("[{\"id\":\"billing\",\"offset\":7,\"lag\":3,");

        assertThat(store.send("PUT", "/consumers/billing", Map.of("offset", 11)).status())
                .isEqualTo(416);
        assertThat(store.send("PUT", "/consumers/billing", Map.of("offset", 1.5))
                        .status())
                .isEqualTo(400);
        assertThat(store.send("PUT", "/consumers/billing?logId=another", Map.of("offset", 1))
                        .status())
                .isEqualTo(409);
        assertThat(store.send("DELETE", "/consumers/billing", null).status()).isEqualTo(204);
        assertThat(store.get("/consumers/billing").status()).isEqualTo(404);
    }

    @Test
    void anOffsetThatRetentionRemovedIsGone() {
        store.send("PATCH", "", Map.of("retention.time", "1s")).ok();
        store.awaitStatus("retention", status -> status.get("firstOffset").asLong() == 10);
        Api.Response response = store.get("/records?from=3");
        assertThat(response.status()).isEqualTo(410);
        assertThat(response.json().get("firstOffset").asLong()).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{'retension.time':'1d'}      | 400 | Did you mean retention.time?",
                "{'username':'x'}             | 400 | Did you mean user?",
                "{'retention.size':'lots'}    | 400 | such as 50GB",
                "{'url':'msql://h'}           | 400 | No reader for msql://",
                "{'url':'mysql://h?ssl=true'} | 400 | no URL option ssl",
                "{'start':'yesterday'}        | 400 | cannot start at",
                "{'server.id':0}              | 400 | from 1 to",
                "{'include':['web.a']}        | 400 | flat JSON object",
                "{'user':'a\\nurl=b'}         | 400 | line break",
                "{'password':hunter2}         | 400 | not valid JSON",
                "[]                           | 400 | not a JSON object"
            })
    void badSettingsAreRefusedAndChangeNothing(String body, int status, String detail) {
        JsonNode before = store.status();
        Api.Response response = store.send("PATCH", "", body.replace('\'', '"'));
        assertThat(response.status()).isEqualTo(status);
        assertThat(response.detail()).contains(detail).doesNotContain("hunter2");
        assertThat(store.status().get("settings")).isEqualTo(before.get("settings"));
        assertThat(store.status().get("state").asText()).isEqualTo("RUNNING");
    }

    @Test
    void anOversizedBodyIsRefused() {
        assertThat(store.send("PATCH", "", Map.of("include", "x".repeat(300_000)))
                        .status())
                .isEqualTo(413);
    }

    @Test
    void thePasswordIsKeptAndNeverShown() {
        settings.remove("password");
        settings.put("exclude", "web.b");
        assertThat(store.send("PUT", "", settings).status()).isEqualTo(200);
        store.awaitRunning();
        assertThat(api.send("GET", Api.STORES, null).body())
                .contains("\"exclude\":\"web.b\"")
                .doesNotContain("s3cr");
        assertThat(CISTERN.read("data/log/karaf.log")).doesNotContain("s3cr");
        assertThat(CISTERN.shell("config:list")).contains("org.ops4j.pax.web").doesNotContain("s3cr");
    }

    @Test
    void aDeletedStoreStaysReadableUntilItIsPurged() {
        String logId = store.status().get("logId").asText();
        store.send("DELETE", "", null).ok();
        assertThat(store.status().get("state").asText()).isEqualTo("STOPPED");
        assertThat(store.records()).hasSize(10);
        assertThat(store.send("POST", "/start", null).status()).isEqualTo(409);
        assertThat(store.send("PUT", "", settings).status()).isEqualTo(409);

        store.send("DELETE", "?purge=true", null).ok();
        assertThat(store.get("").status()).isEqualTo(404);
        assertThat(CISTERN.home().resolve("stores/web")).doesNotExist();
        assertThat(store.send("PUT", "", settings).status()).isEqualTo(201);
        assertThat(store.get("/records?logId=" + logId).status()).isEqualTo(409);
    }

    @Test
    void eachRoleGetsOnlyItsRoutes() throws IOException {
        Files.writeString(
                CISTERN.home().resolve("etc/users.properties"),
                "watcher = pw,viewer\nreader = pw,consumer\nteam = pw,consumer-web\nstranger = pw,consumer-other\nblank = ,admin\n",
                StandardOpenOption.APPEND);
        Await.until(
                "the new users",
                () -> CISTERN.api("watcher", "pw").store("web").get("").status() == 200);

        assertThat(statusesFor("watcher", "pw")).isEqualTo("200 403 403 403 403 403 403");
        assertThat(statusesFor("reader", "pw")).isEqualTo("403 200 200 403 403 403 403");
        assertThat(statusesFor("team", "pw")).isEqualTo("403 200 200 403 403 403 403");
        assertThat(statusesFor("stranger", "pw")).isEqualTo("403 403 403 403 403 403 403");
        for (String user : new String[] {"admin", "blank", null}) {
            assertThat(statusesFor(user, "")).isEqualTo("401 401 401 401 401 401 401");
        }
        assertThat(statusesFor("admin", "karaf")).isEqualTo("401 401 401 401 401 401 401");
        assertThat(api.send("POST", store.path() + "/stop", null, "Origin", "https://elsewhere.example")
                        .status())
                .isEqualTo(403);
    }

    private String statusesFor(String user, String password) {
        StoreClient as = CISTERN.api(user, password).store("web");
        return Stream.of(
                        as.get(""),
                        as.get("/records"),
                        as.send("PUT", "/consumers/c", Map.of("offset", 0)),
                        as.send("PUT", "", settings),
                        as.send("PATCH", "", Map.of()),
                        as.send("POST", "/stop", null),
                        as.send("DELETE", "", null))
                .map(response -> String.valueOf(response.status()))
                .collect(Collectors.joining(" "));
    }

    private static String offsets(Api.Response response) {
        return response.ok().lines().stream()
                .map(line -> line.has("offset")
                        ? line.get("offset").asText()
                        : line.get("op").asText() + ":" + line.get("nextOffset"))
                .collect(Collectors.joining(" "));
    }
}
