package dev.cistern.itests.db2;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.history.ModelVerifier;
import dev.cistern.itests.history.SqlEndpoint;
import dev.cistern.itests.history.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests behaviour that is specific to the Db2 reader, against the stand-in driver and library. */
class Db2IT {
    private static final long INJECTED = 77_777;

    private final Installation cistern = Installation.shared().withReader("db2");
    private final StoreClient store = cistern.api().store("db2");
    private final Db2StandIn db2 = new Db2StandIn(5);
    private final Map<String, String> settings = db2.storeSettings("shop");

    @BeforeEach
    void createTables() {
        db2.execute(
                "CREATE TABLE shop.orders (id INT PRIMARY KEY, total DECIMAL(8,2), body CLOB)",
                "CREATE TABLE shop.marker (id VARCHAR(36) PRIMARY KEY)");
    }

    @AfterEach
    void close() throws IOException, SQLException {
        store.close();
        assertThat(cistern.process().descendants()).isEmpty();
        db2.close();
    }

    @Test
    void missingFilesAreNamedAndPickedUpWithoutARestart(@TempDir Path folder) throws IOException {
        settings.putAll(Map.of(
                "driver.folder",
                folder.toString(),
                "library",
                folder.resolve("libdb2.so.1").toString(),
                "alias",
                "P" + db2.port()));
        assertThat(store.put(settings).awaitState("RETRYING")).contains("Put IBM's db2jcc4.jar into " + folder);

        Files.copy(SqlEndpoint.driverFolder().resolve("stand-in.jar"), folder.resolve("db2jcc4.jar"));
        awaitError("Link libdb2.so.1 of a full or runtime client to " + folder);
        Files.writeString(folder.resolve("libdb2.so.1"), "no library");
        awaitError("cannot be loaded");
        Files.delete(folder.resolve("libdb2.so.1"));
        Files.createSymbolicLink(folder.resolve("libdb2.so.1"), Db2StandIn.library());
        store.awaitRunning();
    }

    @Test
    void aCrashOfTheLibraryAndTransientErrorsAreRetried() {
        store.create(settings);
        db2.minBufferBytes = 3 << 20;
        db2.failures.addAll(List.of(Db2StandIn.CRASH, -2652, -973));
        db2.execute("INSERT INTO shop.orders VALUES (1, 1, NULL)");

        assertThat(store.caughtUp(db2, "shop", "insert")).hasSize(1);
        assertThat(cistern.read("data/log/karaf.log"))
                .contains("The process that runs IBM's library ended", "too little memory");
    }

    @Test
    void aCommitJustAfterAReadReachedTheEndOfTheLogIsCaptured() {
        store.create(settings);
        db2.afterEnd.add(() -> db2.execute("INSERT INTO shop.orders VALUES (1, 1, NULL)"));
        store.awaitStatus("the row", status -> status.get("nextOffset").asLong() == 3);
        assertThat(store.records("insert")).hasSize(1);
    }

    @Test
    @Tag("slow")
    void aChildWhoseCallHangsEndsWithItsParentAndLeavesNoFolder() {
        try (Installation killed =
                new Installation("cistern-db2", Map.of()).start().withReader("db2")) {
            killed.api().store("db2").create(settings);
            ProcessHandle child = killed.process().descendants().findFirst().orElseThrow();
            assertThat(child.info().arguments().orElseThrow())
                    .noneMatch(argument -> argument.contains(StandIn.PASSWORD));
            db2.failures.add(Db2StandIn.HANG);
            Await.until("the call", db2.failures::isEmpty);

            killed.process().destroyForcibly();

            Await.until("the child to end with its pipe", () -> !child.isAlive());
            assertThat(killed.home().resolve("data/tmp").toFile().list())
                    .noneMatch(name -> name.startsWith("cistern-db2"));
        }
    }

    @Test
    void aTableThatTakesTheIdsOfOneWhoseDropWasNotLoggedIsCapturedUnderItsOwnName() {
        db2.logsDdl = false;
        db2.execute("CREATE TABLE other.reused_first (id INT PRIMARY KEY)");
        store.create(settings);
        db2.execute("DROP TABLE other.reused_first");
        db2.logsDdl = true;

        db2.execute(
                "CREATE TABLE shop.reused_next (id INT PRIMARY KEY, note VARCHAR(9))",
                "INSERT INTO shop.reused_next VALUES (1, 'a')");

        assertThat(store.caughtUp(db2, "shop", "insert", "gap"))
                .singleElement()
                .asString()
                .contains("\"table\":\"reused_next\"", "\"note\":\"a\"");
    }

    @Test
    @Tag("slow")
    void captureGoesOnWhileUncommittedDdlLocksTheCatalogue() {
        store.create(settings).caughtUp(db2, "shop");
        db2.catalogueLocked = true;
        Await.pause(Duration.ofSeconds(31));

        db2.execute("INSERT INTO shop.orders VALUES (1, 1, NULL)");

        assertThat(store.caughtUp(db2, "shop", "insert")).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "2653, restored or rolled forward",
        "-2651, circular logging",
        "-2655, belongs to another database",
        "-2656, damaged",
        "-1273, is missing",
        "-1092, GRANT DBADM"
    })
    void aPermanentSqlcodeStopsTheStore(int sqlcode, String error) {
        store.create(settings);
        db2.failures.add(sqlcode);

        assertThat(store.awaitState("FAILED")).contains(String.valueOf(sqlcode), error);
    }

    @Test
    void aMissingLogStopsTheStoreUntilItIsSkipped() {
        store.create(settings).stop();
        db2.execute("INSERT INTO shop.orders VALUES (1, 1, NULL)");
        db2.oldestKeptLsn = db2.log.nextLsn;
        store.start();
        assertThat(store.awaitState("FAILED")).contains("-2657", "missing", "cdc:reposition");

        store.send("POST", "/reposition?to=now", null).ok();
        db2.execute("INSERT INTO shop.orders VALUES (2, 2, NULL)");
        assertThat(store.caughtUp(db2, "shop", "insert", "gap"))
                .extracting(Api::summary)
                .containsExactly("gap", "insert 2 2.00");
    }

    @Test
    void aPositionAndEarliestStartOtherStores() throws SQLException {
        store.create(settings);
        db2.execute("INSERT INTO shop.orders VALUES (1, 1, NULL)");
        try (Connection open = db2.connect();
                Statement statement = open.createStatement()) {
            open.setAutoCommit(false);
            statement.execute("INSERT INTO shop.orders VALUES (2, 2, NULL)");
            store.caughtUp(db2, "shop");
            settings.put("start", store.status().get("position").asText());
            open.commit();
        }
        store.close();
        assertThat(store.create(settings).caughtUp(db2, "shop", "insert"))
                .extracting(Api::summary)
                .containsExactly("insert 2 2.00");
        store.close();
        settings.put("start", "earliest");
        store.create(settings).caughtUp(db2, "shop");
        new ModelVerifier(db2.model(), 0, table -> true).assertMatches(store.records());
    }

    @Test
    void ddlWhileStoppedIsFollowedAsFarAsTheCatalogueStillShowsIt() {
        store.create(settings).stop();
        int earlier = db2.model().commits().size();
        db2.execute(
                "INSERT INTO shop.orders VALUES (1, 1, 'a')",
                "ALTER TABLE shop.orders DROP COLUMN total",
                "INSERT INTO shop.orders VALUES (2, 'b')",
                "ALTER TABLE shop.orders RENAME TO sales",
                "ALTER TABLE shop.sales ADD extra INT",
                "INSERT INTO shop.sales VALUES (3, 'c', 3)");
        store.start();
        assertThat(store.caughtUp(db2, "shop", "ddl").get(2).get("sql").asText())
                .isEqualTo("ALTER TABLE \"shop\".\"sales\" ADD \"extra\" INTEGER");
        new ModelVerifier(db2.model(), earlier, table -> true).assertMatches(store.records());

        store.stop();
        db2.execute(
                "CREATE TABLE shop.brief (id INT PRIMARY KEY)",
                "INSERT INTO shop.brief VALUES (1)",
                "DROP TABLE shop.brief");
        db2.execute(
                "ALTER TABLE shop.sales DROP COLUMN body",
                "INSERT INTO shop.sales VALUES (4, 4)",
                "ALTER TABLE shop.sales DROP COLUMN extra");
        store.start();
        assertThat(store.awaitState("FAILED")).contains("shop.sales at", "its columns at that time are not known");
        assertThat(store.records("gap"))
                .singleElement()
                .asString()
                .contains("renamed or dropped before capture got here");
    }

    @Test
    void aLobIsLookedUpOrListedAsUnchangedIfItsRowIsGone() {
        store.create(settings).stop();
        db2.execute(
                "INSERT INTO shop.orders VALUES (1, 1, REPEAT('x', 3000)), (2, 2, 'small')",
                "UPDATE shop.orders SET body = REPEAT('y', 3000) WHERE id = 2",
                "DELETE FROM shop.orders WHERE id = 2");
        store.start();

        List<JsonNode> records = store.caughtUp(db2, "shop", "insert", "update");
        assertThat(records.get(0).at("/after/body").asText()).isEqualTo("x".repeat(3000));
        assertThat(records.get(0).get("fetched")).hasToString("[\"body\"]");
        assertThat(records.get(2).get("after").has("body")).isFalse();
        assertThat(records.get(2).get("unchanged")).hasToString("[\"body\"]");
        assertThat(store.status().get("warnings").toString()).contains("shop.orders.body", "its row is gone");
    }

    @Test
    void workThatIsNotLoggedLeavesAGap() {
        store.create(settings);
        inject(
                0x4A,
                id -> new ByteWriter()
                        .put(new byte[4])
                        .putLittleEndian(Db2LogWriter.TABLESPACE_ID, 2)
                        .putLittleEndian(id, 2));
        inject(
                0x4E,
                id -> Db2LogWriter.head(4, 12, id)
                        .putLittleEndian(Db2LogWriter.TABLESPACE_ID, 2)
                        .putLittleEndian(id, 4));
        inject(0x4E, id -> Db2LogWriter.head(1, 124, id).putLittleEndian(1, 8).putLittleEndian(0, 8));
        inject(0x4E, id -> Db2LogWriter.head(1, 137, id));

        assertThat(store.caughtUp(db2, "shop", "gap"))
                .hasSize(4)
                .allMatch(gap -> gap.get("table").asText().equals("orders"))
                .asString()
                .containsSubsequence("LOAD", "NOT LOGGED INITIALLY", "switched off", "detached");
    }

    @ParameterizedTest
    @CsvSource({"0x99, 162, unknown type 0x99", "0x4E, 99, unknown function 99", "0x4E, 161, the rest does not follow"})
    void anUnknownOrIncompleteLogRecordStopsTheStore(int type, int function, String error) {
        store.create(settings);
        inject(type, id -> Db2LogWriter.row(function, id, 1, 0, Db2RowImages.pointer()));

        assertThat(store.awaitState("FAILED")).contains(error);
    }

    @Test
    void theCheckNamesAllThatIsMissing() {
        assertThat(cistern.api()
                        .send("POST", "/api/v1/check", settings)
                        .ok()
                        .json()
                        .get("ready")
                        .asBoolean())
                .isTrue();
        db2.alter("UPDATE SYSCAT.TABLES SET DATACAPTURE = 'N' WHERE TABNAME = 'orders'");
        assertThat(store.put(settings).awaitState("FAILED"))
                .contains("ALTER TABLE \"shop\".\"orders\" DATA CAPTURE CHANGES;");

        db2.alter("UPDATE SYSCAT.TABLES SET COMPRESSION = 'B' WHERE TABNAME = 'marker'");
        db2.alter("UPDATE SYSCAT.COLUMNS SET TYPENAME = 'VECTOR' WHERE COLNAME = 'body'");
        db2.alter("UPDATE SYSIBMADM.DBCFG SET VALUE = 'OFF'");
        db2.failures.add(-1092);
        assertThat(store.send("POST", "/check", null).ok().body())
                .contains(
                        "LOGARCHMETH1 DISK",
                        "DATA CAPTURE CHANGES;",
                        "DEACTIVATE VALUE COMPRESSION",
                        "shop.orders.body is of the unknown type VECTOR",
                        "GRANT DBADM ON DATABASE TO USER \\\"CDC\\\"");
    }

    private void awaitError(String part) {
        store.awaitStatus(part, status -> status.get("error").asText().contains(part));
    }

    /** Appends a raw log record about the table {@code orders}, followed by a commit. */
    private void inject(int type, IntFunction<ByteWriter> body) {
        synchronized (db2.model()) {
            db2.log.add(
                    type,
                    INJECTED,
                    body.apply(Db2LogWriter.idsOf(
                                            db2.model().table("shop", "orders").orElseThrow())
                                    .get(0))
                            .toByteArray());
            db2.log.commit(INJECTED, Instant.now());
        }
    }
}
