package dev.cistern.itests.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.copies.TableContents;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.history.ModelVerifier;
import dev.cistern.itests.history.RandomHistory;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests behaviour that is specific to the Oracle reader, against its stand-in. */
class OracleIT {
    private static final String LONG_TEXT = "x".repeat(5000);

    private final Installation cistern = Installation.shared().withReader("oracle");
    private final StoreClient store = cistern.api().store("ora");
    private final OracleStandIn oracle = new OracleStandIn(5, 1, 60);
    private final Map<String, String> settings = oracle.storeSettings("shop");

    @BeforeEach
    void createTables() {
        oracle.execute(
                "CREATE TABLE shop.orders (id INT PRIMARY KEY, total DECIMAL(8,2))",
                "CREATE TABLE shop.notes (id INT PRIMARY KEY, body CLOB)",
                "CREATE TABLE shop.marker (id VARCHAR(36) PRIMARY KEY)");
    }

    @AfterEach
    void close() throws IOException, SQLException {
        store.close();
        Await.until("its sessions to end", () -> oracle.connections() == 0);
        oracle.close();
    }

    @Test
    @Tag("slow")
    void oneAndFourConnectionsGiveTheSameRecords() throws SQLException {
        Map<String, String> mix = oracle.storeSettings(RandomHistory.NAMESPACE);
        mix.put("start", "earliest");
        try (RandomHistory history = new RandomHistory(oracle, 7, RandomHistory.ColumnChanges.ADD_AND_DROP)) {
            history.play(1500);
        }
        String marker = Replica.commitMarker(oracle, RandomHistory.NAMESPACE);
        oracle.throttle(3000);
        List<String> outputs = new ArrayList<>();
        for (int connections : new int[] {1, 4}) {
            mix.putAll(Map.of("mining.connections", String.valueOf(connections), "mining.buffer", "64KB"));
            store.create(mix)
                    .awaitStatus(
                            "the end",
                            status -> store.get("/records?include=*.marker")
                                    .body()
                                    .contains(marker));
            new ModelVerifier(oracle.model(), 0, table -> table.schema().equals("mix")).assertMatches(store.records());
            outputs.add(store.get("/records").body());
            store.close();
            // With so small a buffer, each connection opens another for its second pass.
            assertThat(oracle.peakMiners()).isBetween(Math.min(3, connections), 2 * connections);
        }
        assertThat(outputs.get(1)).isEqualTo(outputs.get(0));
    }

    @Test
    void oracleTablesAreCopiedToPostgreSql() {
        Postgres target = PostgresServer.shared(18).client();
        target.recreate("of_oracle");
        Map<String, String> copy = CopyTarget.settings(target, "of_oracle", target.port());
        copy.put("store", "ora");
        // Without an offset, the sink requests a snapshot, which would race with the changes and could hide a lost one.
        copy.put("from", "0");
        store.create(settings);
        try (SinkClient sink = cistern.withSink("jdbc").api().sink("ora")) {
            sink.send("PUT", "", copy).ok();
            oracle.execute(
                    "INSERT INTO shop.orders VALUES (1, 9.9), (2, NULL)",
                    "INSERT INTO shop.notes VALUES (1, '" + LONG_TEXT + "')",
                    "ALTER TABLE shop.orders ADD name VARCHAR(9)",
                    "UPDATE shop.orders SET id = 3, name = 'é' WHERE id = 1",
                    "ALTER TABLE shop.notes RENAME TO memos");
            store.caughtUp(oracle, "shop");
            sink.awaitDelivery(store);
            TableContents.assertEqual(oracle, "shop", target, "of_oracle");
        }
    }

    @Test
    void aTableThatWasCreatedRenamedAndDroppedWhileStoppedIsRead() {
        store.create(settings).stop();
        int earlier = oracle.model().commits().size();
        oracle.execute(
                "CREATE TABLE shop.brief (id INT PRIMARY KEY, name VARCHAR(9))",
                "INSERT INTO shop.brief VALUES (1, 'é')",
                "ALTER TABLE shop.brief RENAME TO other",
                "UPDATE shop.other SET name = 'b'",
                "DROP TABLE shop.other");
        store.start();

        store.caughtUp(oracle, "shop");
        new ModelVerifier(oracle.model(), earlier, table -> true).assertMatches(store.records());
    }

    @Test
    void aPartitionThatIsDroppedBeforeTheReaderSeesItLeavesAGap() {
        store.create(settings).stop();
        oracle.execute(
                "CREATE TABLE shop.parted (id INT PRIMARY KEY)",
                "INSERT INTO shop.parted VALUES (1)",
                "DROP TABLE shop.parted");
        store.start();

        assertThat(store.caughtUp(oracle, "shop", "gap", "insert"))
                .singleElement()
                .asString()
                .contains("\"table\":\"parted\"", "dropped before capture got here");
    }

    @Test
    void aLobThatTheLogLacksIsReadAsOfItsCommitOrElseAsItIsNow() {
        store.create(settings).stop();
        oracle.execute(
                "INSERT INTO shop.notes VALUES (1, 'a'), (2, 'b')",
                "INSERT INTO shop.notes VALUES (3, '" + LONG_TEXT + "')",
                "UPDATE shop.notes SET body = 'now' WHERE id = 1",
                "DELETE FROM shop.notes WHERE id = 3");
        // After this DDL, LogMiner shows earlier rows as raw columns, and the reader does not trust a LOB in that form.
        oracle.execute("ALTER TABLE shop.notes ADD more INT");
        oracle.failures.put("AS OF SCN", 1555);
        store.start();

        List<JsonNode> inserts = store.caughtUp(oracle, "shop", "insert");
        assertThat(inserts)
                .extracting(record -> record.at("/after/body").asText())
                .containsExactly("now", "b", LONG_TEXT);
        assertThat(inserts)
                .allSatisfy(record -> assertThat(record.get("fetched")).hasToString("[\"body\"]"));
    }

    @Test
    void aLobWhoseRowAndUndoAreGoneIsListedAsUnchanged() {
        store.create(settings).stop();
        oracle.execute(
                "INSERT INTO shop.notes VALUES (1, 'a')",
                "DELETE FROM shop.notes",
                "ALTER TABLE shop.notes ADD more INT");
        oracle.failures.put("AS OF SCN", 1466);
        store.start();

        assertThat(store.caughtUp(oracle, "shop", "insert").get(0).get("unchanged"))
                .hasToString("[\"body\"]");
        assertThat(store.status().get("warnings").toString()).contains("shop.notes.body", "its row is gone");
    }

    @Test
    void aLogThatIsOverwrittenDuringMiningIsResumedWithoutRepeats() {
        store.create(settings).stop();
        int earlier = oracle.model().commits().size();
        oracle.execute("INSERT INTO shop.notes VALUES (1, REPEAT('y', 300000)), (2, REPEAT('z', 300000))");
        oracle.failures.putAll(Map.of("near the end", 310, "ADD_LOGFILE", 1284));
        store.start();

        store.caughtUp(oracle, "shop");
        new ModelVerifier(oracle.model(), earlier, table -> true).assertMatches(store.records());
        assertThat(oracle.failures).isEmpty();
    }

    @Test
    void aDeletedArchiveStopsTheStoreUntilItIsRestoredOrSkipped() {
        store.create(settings).stop();
        oracle.execute("INSERT INTO shop.orders VALUES (1, 1)");
        oracle.switchLogs(4);
        oracle.deleteArchives();
        store.start();
        assertThat(store.awaitState("FAILED")).contains("no longer has log 1 of thread 1", "RMAN", "cdc:reposition");

        oracle.restoreArchives();
        store.start();
        assertThat(store.caughtUp(oracle, "shop", "insert")).hasSize(1);

        store.stop();
        oracle.execute("INSERT INTO shop.orders VALUES (2, 2)");
        oracle.switchLogs(4);
        oracle.deleteArchives();
        oracle.execute("INSERT INTO shop.orders VALUES (3, 3)");
        store.start();
        store.awaitState("FAILED");
        store.send("POST", "/reposition", null).ok();
        assertThat(store.caughtUp(oracle, "shop", "insert", "gap"))
                .extracting(Api::summary)
                .containsExactly("insert 1 1.00", "gap", "insert 3 3.00");
    }

    @Test
    void aTransactionThatIsOpenAtTheStartArrivesWholeOrLeavesAGap() throws SQLException {
        store.create(settings);
        String position;
        try (Connection open = oracle.connect();
                Statement statement = open.createStatement()) {
            open.setAutoCommit(false);
            statement.execute("INSERT INTO shop.orders VALUES (1, 1)");
            oracle.switchLogs(3);
            store.caughtUp(oracle, "shop");
            position = store.status().get("position").asText();
            statement.execute("INSERT INTO shop.orders VALUES (2, 2)");
            open.commit();
        }
        for (String start : List.of(position, position.split(":")[1])) {
            store.close();
            settings.put("start", start);
            assertThat(store.create(settings).caughtUp(oracle, "shop", "insert", "gap"))
                    .extracting(Api::summary)
                    .containsExactly("insert 1 1.00", "insert 2 2.00");
        }
        store.close();
        oracle.deleteArchives();
        assertThat(store.create(settings).caughtUp(oracle, "shop", "insert", "gap"))
                .extracting(Api::summary)
                .containsExactly("gap", "insert 2 2.00");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            255 | Unsupported | LogMiner does not support this change
            34  | none | redo is missing
            1   | insert into "shop"."orders"("id","total") values ('1','4111x') | A value of total does not fit its type NUMBER(8,2)
            1   | insert into "shop"."orders"("COL 1","COL 2","COL 3") values (NULL,NULL,NULL) | has the column COL 3
            3   | update "shop"."orders" set "total" = '1' where "total" = '2' | ADD SUPPLEMENTAL LOG DATA
            """)
    void whatCannotBeReadStopsTheStoreWithoutShowingValues(int code, String sql, String error) {
        store.create(settings);
        synchronized (oracle.model()) {
            oracle.redo.inject(code, 1, oracle.model().table("shop", "orders").orElseThrow(), sql);
        }
        assertThat(store.awaitState("FAILED")).contains(error, "SCN").doesNotContain("4111");
        assertThat(store.records()).isEmpty();
    }

    @Test
    void transientErrorsAreRetriedAndPermanentErrorsStopTheStore() {
        store.create(settings);
        oracle.failures.put("START_LOGMNR", 4036);
        Await.until("the error", oracle.failures::isEmpty);
        store.caughtUp(oracle, "shop");

        oracle.failures.put("START_LOGMNR", 1031);
        assertThat(store.awaitState("FAILED")).contains("ORA-01031", "cdc:check");

        oracle.alter("UPDATE V$DATABASE SET RESETLOGS_CHANGE# = 9");
        store.start();
        assertThat(store.awaitState("FAILED")).contains("incarnation 9", "RESETLOGS");
    }

    @Test
    void theCheckNamesAllThatIsMissing() {
        store.create(settings).stop();
        assertThat(store.send("POST", "/check", null).ok().json().get("ready").asBoolean())
                .isTrue();

        oracle.alter(
                "UPDATE V$DATABASE SET LOG_MODE = 'NOARCHIVELOG', SUPPLEMENTAL_LOG_DATA_MIN = 'NO', SUPPLEMENTAL_LOG_DATA_ALL = 'NO'");
        oracle.execute("ALTER TABLE shop.orders ADD a_name_of_more_than_thirty_characters INT");
        oracle.failures.put("ADD_LOGFILE", 1031);
        assertThat(cistern.shell("cdc:check ora").replaceAll("\\s+", " "))
                .contains(
                        "ALTER DATABASE ARCHIVELOG;",
                        "ALTER DATABASE ADD SUPPLEMENTAL LOG DATA;",
                        "ALTER TABLE \"shop\".\"orders\" ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS;",
                        "LOGMINING",
                        "TO \"C##CDC\" CONTAINER = ALL",
                        "longer than 30");
        store.start();
        assertThat(store.awaitState("FAILED")).contains("NOARCHIVELOG");
    }
}
