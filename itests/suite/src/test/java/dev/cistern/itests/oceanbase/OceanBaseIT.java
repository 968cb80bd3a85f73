package dev.cistern.itests.oceanbase;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.oceanbase.clogproxy.client.LogProxyClient;
import com.oceanbase.clogproxy.client.config.ObReaderConfig;
import com.oceanbase.clogproxy.client.exception.LogProxyClientException;
import com.oceanbase.clogproxy.client.listener.RecordListener;
import com.oceanbase.oms.logmessage.LogMessage;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Certificates;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Proxy;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.history.ModelEvent;
import dev.cistern.itests.history.ModelVerifier;
import dev.cistern.itests.history.RandomHistory;
import dev.cistern.itests.history.StandIn;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests behaviour that is specific to OceanBase's CDC mode, against the stand-in for its log proxy. */
class OceanBaseIT {
    private final Installation cistern = Installation.shared().withReader("oceanbase");
    private final StoreClient store = cistern.api().store("ocean");
    private final OceanBaseStandIn proxy = new OceanBaseStandIn(5);
    private final Map<String, String> settings = proxy.storeSettings("shop");

    @BeforeEach
    void createTables() {
        proxy.execute(
                "CREATE TABLE shop.orders (id INT PRIMARY KEY, total DECIMAL(8,2), body CLOB)",
                "CREATE TABLE shop.marker (id VARCHAR(36) PRIMARY KEY)");
    }

    @AfterEach
    void close() throws IOException, SQLException {
        store.close();
        proxy.close();
    }

    @Test
    void theVendorsClientReadsTheStandInsStream() throws SQLException {
        try (RandomHistory history = new RandomHistory(proxy, 3, RandomHistory.ColumnChanges.ADD_AND_DROP)) {
            history.play(600);
        }
        List<String> expected = new ArrayList<>();
        proxy.model().commits().stream()
                .flatMap(commit -> commit.survivors().stream())
                .forEach(event -> expected.add(
                        event instanceof ModelEvent.Change change
                                ? change.op() + " " + change.table().name() + " " + change.key() + " "
                                        + (change.after() == null ? change.before() : change.after()).get(1)
                                : "ddl"));
        ObReaderConfig config = new ObReaderConfig(Map.of(
                "rootserver_list",
                "127.0.0.1:2882:2881",
                "cluster_user",
                "cdc@sales",
                "cluster_password",
                StandIn.PASSWORD,
                "tb_white_list",
                "sales.*.*",
                "first_start_timestamp",
                "0",
                "first_start_timestamp_us",
                "10000000"));
        LogProxyClient client = new LogProxyClient("127.0.0.1", proxy.port(), config);
        List<String> read = new CopyOnWriteArrayList<>();
        client.addListener(new RecordListener() {
            @Override
            public void notify(LogMessage message) {
                String op = message.getOpt().name().toLowerCase(Locale.ROOT);
                if (op.matches("insert|update|delete")) {
                    List<String> values = message.getFieldList().stream()
                            .filter(field -> field.isPrev() == op.equals("delete"))
                            .map(field -> field.getValue() == null
                                    ? "null"
                                    : field.getValue().toString("UTF-8"))
                            .toList();
                    read.add(op + " " + message.getTableName() + " " + values.get(0) + " " + values.get(1));
                } else if (op.equals("ddl")) {
                    read.add(op);
                }
            }

            @Override
            public void onException(LogProxyClientException failure) {
                read.addAll(Collections.nCopies(expected.size(), failure.toString()));
            }
        });
        client.start();
        try {
            Await.until("the client to have read all", () -> read.size() >= expected.size());
        } finally {
            client.stop();
        }
        assertThat(read).isEqualTo(expected);
    }

    @Test
    void aStreamThatIsCutAtAnyByteYieldsWhatWasCommitted() throws IOException, SQLException {
        Random random = new Random(4);
        try (Proxy cutter = new Proxy(proxy.port())) {
            Map<String, String> mix = proxy.storeSettings(RandomHistory.NAMESPACE);
            mix.put("url", "oceanbase://127.0.0.1:" + cutter.port() + "/sales");
            store.create(mix);
            try (RandomHistory history = new RandomHistory(proxy, 4, RandomHistory.ColumnChanges.ADD_AND_DROP)) {
                for (int round = 0; round < 4; round++) {
                    proxy.silent = true;
                    history.play(400);
                    CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS).execute(() -> proxy.silent = false);
                    cutter.cutAfter(random.nextInt(12_000));
                }
            }
            store.caughtUp(proxy, RandomHistory.NAMESPACE);
        }
        new ModelVerifier(proxy.model(), 0, table -> table.schema().equals("mix")).assertMatches(store.records());
        assertThat(proxy.subscriptions)
                .hasSizeGreaterThan(3)
                .extracting(subscription -> Long.valueOf(subscription.get("first_start_timestamp_us")))
                .isSorted()
                .containsOnlyOnce(0L);
    }

    @Test
    void aSilentStreamAndALostCommitAreReadAgain() {
        settings.put("idle.timeout", "500ms");
        store.create(settings);
        proxy.silent = true;
        proxy.execute("INSERT INTO shop.orders VALUES (1, 1, NULL)", "INSERT INTO shop.orders VALUES (2, 2, NULL)");
        assertThat(store.awaitState("RETRYING")).contains("fallen silent");
        proxy.losesCommit = true;
        proxy.silent = false;
        store.awaitStatus(
                "the loss to be noticed",
                status -> status.path("error").asText().contains("has left a message out"));
        proxy.losesCommit = false;

        assertThat(store.caughtUp(proxy, "shop", "insert"))
                .extracting(Api::summary)
                .containsExactly("insert 1 1.00", "insert 2 2.00");
    }

    @Test
    @Tag("slow")
    void anIdleStoresCheckpointMovesAndALostLogStopsIt() {
        String first = store.create(settings).status().get("position").asText();

        store.awaitStatus(
                "a later checkpoint",
                status -> Instant.parse(status.get("position").asText())
                        .isAfter(Instant.parse(first).plusMillis(100)));
        store.stop();
        proxy.execute("INSERT INTO shop.orders VALUES (1, 1, NULL)");
        proxy.oldestMicros = OceanBaseStandIn.nowMicros();
        store.start();
        assertThat(store.awaitState("FAILED"))
                .contains("Invalid start timestamp", "changes are lost", "cdc:reposition");

        store.send("POST", "/reposition?to=now", null).ok();
        proxy.execute("INSERT INTO shop.orders VALUES (2, 2, NULL)");
        assertThat(store.caughtUp(proxy, "shop", "insert", "gap"))
                .extracting(Api::summary)
                .containsExactly("gap", "insert 2 2.00");
    }

    @Test
    void paddingIsNeverNullAndAPacketPastTheLimitIsRefused() {
        settings.put("packet.limit", "64KB");
        store.create(settings);
        proxy.execute(
                "INSERT INTO shop.orders VALUES (1, 1, REPEAT('x', 3000))",
                "UPDATE shop.orders SET total = 2",
                "DELETE FROM shop.orders");
        List<JsonNode> records = store.caughtUp(proxy, "shop", "update", "delete");
        assertThat(records.get(0).get("after").has("body")).isFalse();
        assertThat(records.get(0).get("unchanged"))
                .isEqualTo(records.get(1).get("untrusted"))
                .hasToString("[\"body\"]");

        proxy.execute("INSERT INTO shop.orders VALUES (2, 2, REPEAT('x', 70000))");
        assertThat(store.awaitState("FAILED")).contains("exceeds the limit of 65536", "packet.limit");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mysql  | shop | TRUNCATE Orders                       | truncate orders
            mysql  | ''   | TRUNCATE TABLE SHOP.orders            | truncate orders
            mysql  | ''   | TRUNCATE TABLE orders                 | gap orders
            mysql  | shop | RENAME TABLE orders TO sales          | ddl sales
            mysql  | ''   | DROP DATABASE shop                    | ddl orders
            oracle | shop | TRUNCATE TABLE "orders"               | truncate orders
            oracle | shop | alter table "orders" rename to sales  | ddl SALES
            oracle | ''   | drop user "shop" cascade              | ddl orders
            """)
    void ddlRecordsSpellTheTableNameAsRowRecordsDo(String mode, String database, String sql, String expected) {
        settings.put("tenant.mode", mode);
        store.create(settings);
        proxy.execute("INSERT INTO shop.orders VALUES (1, 1, NULL)");
        proxy.inject(database, sql);

        assertThat(store.caughtUp(proxy, "shop", "ddl", "truncate", "gap"))
                .extracting(record ->
                        record.get("op").asText() + " " + record.get("table").asText())
                .containsExactly(expected);
    }

    @Test
    void aProxyThatRefusesARightPasswordIsRetried() {
        proxy.rootServerDown = true;
        assertThat(store.put(settings).awaitState("RETRYING")).contains("Failed to auth", "root servers are up");
        proxy.rootServerDown = false;
        store.awaitRunning();
    }

    @Test
    void theShippedDriverConnectsToTheFirstRootServer() throws IOException {
        settings.remove("driver.folder");
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            listener.setSoTimeout(60_000);
            settings.putAll(Map.of("rootservers", "127.0.0.1:2882:" + listener.getLocalPort(), "start", "snapshot"));
            store.put(settings);
            listener.accept().close();
            store.awaitStatus(
                    "the snapshot's error",
                    status -> status.toString()
                            .contains("Cannot reach OceanBase at 127.0.0.1:" + listener.getLocalPort()));
        }
    }

    @Test
    void tlsChecksTheProxysCertificate(@TempDir Path folder) throws IOException, GeneralSecurityException {
        Path own = Certificates.create(folder, "proxy");
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(
                KeyStore.getInstance(new File(own + ".p12"), Certificates.PASSWORD.toCharArray()),
                Certificates.PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        proxy.tls = context;
        String url = settings.get("url") + "?sslMode=VERIFY_IDENTITY";
        settings.put("url", url);
        assertThat(store.put(settings).awaitState("FAILED")).contains("TLS with the log proxy", "sslCa");
        assertThat(proxy.subscriptions).isEmpty();

        settings.put("url", url + "&sslCa=" + own + ".pem");
        store.put(settings)
                .awaitStatus("TLS", status -> status.get("state").asText().equals("RUNNING"));
    }

    @Test
    void theCheckSubscribesAndBadSettingsAreRefusedAtOnce() {
        assertThat(cistern.api().send("POST", "/api/v1/check", settings).ok().body())
                .contains("\"ready\":true", "oblogproxy 2.0.1", "sends the tenant's log");
        settings.put("password", "wrong");
        assertThat(cistern.api().send("POST", "/api/v1/check", settings).ok().body())
                .contains("\"ready\":false", "refused the login of cdc@sales");

        Map.of(
                        "rootservers",
                        "a:1:2 sys_user=root",
                        "user",
                        "cdc tb_white_list=*.*.*",
                        "cluster.url",
                        "http://both",
                        "start",
                        "earliest")
                .forEach((key, value) -> {
                    Map<String, String> bad = new HashMap<>(settings);
                    bad.put(key, value);
                    assertThat(store.send("PUT", "", bad))
                            .extracting(Api.Response::status, Api.Response::detail)
                            .asString()
                            .contains("400", key);
                });
    }
}
