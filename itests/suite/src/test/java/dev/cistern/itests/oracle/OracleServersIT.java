package dev.cistern.itests.oracle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.history.ModelVerifier;
import dev.cistern.itests.history.RandomHistory;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Tests the Oracle reader on what has been reported of real servers: RAC, managed services, and LogMiner's odd rows. */
class OracleServersIT {
    private final Installation cistern = Installation.shared().withReader("oracle");
    private final StoreClient store = cistern.api().store("ora");
    private OracleStandIn oracle = new OracleStandIn(5, 1, 600);

    @AfterEach
    void close() throws IOException, SQLException {
        store.close();
        oracle.close();
    }

    @Test
    void aLocalUserMinesInItsPluggableDatabaseWhileARacInstanceComesAndGoes() throws Exception {
        oracle.close();
        oracle = new OracleStandIn(6, 2, 100).withLocalUser();
        oracle.setOpen(2, false);
        int earlier;
        try (RandomHistory history = new RandomHistory(oracle, 6, RandomHistory.ColumnChanges.ADD_AND_DROP)) {
            earlier = oracle.model().commits().size();
            store.create(oracle.storeSettings("mix"));
            history.play(150);
            store.caughtUp(oracle, "mix");
            oracle.setOpen(2, true);
            history.play(300);
        }
        store.caughtUp(oracle, "mix");
        oracle.setOpen(2, false);
        store.caughtUp(oracle, "mix");

        new ModelVerifier(oracle.model(), earlier, table -> true).assertMatches(store.records());
    }

    @Test
    void aChangeWhoseSqlIsMissingOrHasUndoubledApostrophesIsReadFromItsTable() {
        start().stop();
        change(
                "INSERT INTO shop.orders VALUES (1, 'it''s')",
                1,
                "insert into \"shop\".\"orders\"(\"id\",\"note\") values ('1','it's')");
        change(
                "UPDATE shop.orders SET note = 'a'', b'",
                3,
                "update \"shop\".\"orders\" set \"note\" = 'a', b' where \"id\" = '1'");
        change("UPDATE shop.orders SET id = 2", 3, null);
        change("DELETE FROM shop.orders", 2, null);
        store.start();

        assertThat(store.caughtUp(oracle, "shop", "insert", "update", "delete", "gap"))
                .extracting(record -> record.get("op").asText() + " " + record.at("/key/id") + " "
                        + record.at("/after/note").asText() + " " + record.path("fetched"))
                .containsExactly("insert 1 it's [\"note\"]", "update 1 a', b [\"note\"]", "gap   ", "delete 2  ");
    }

    @Test
    void aChangeOutsideAnyTransactionLeavesAGapAndHoldsNothingBack() {
        start();
        synchronized (oracle.model()) {
            oracle.redo.inject(
                    1,
                    0,
                    oracle.model().table("shop", "orders").orElseThrow(),
                    "insert into \"shop\".\"orders\"(\"id\") values ('1')");
        }

        assertThat(store.caughtUp(oracle, "shop", "insert", "gap"))
                .singleElement()
                .asString()
                .contains("belongs to no transaction", "orders");
        assertThat(store.get("/transactions").ok().json()).isEmpty();
    }

    @Test
    void oraclesOwnTablesInAUsersSchemaAreNotCaptured() {
        start();
        oracle.alter(
                "INSERT INTO DBA_OBJECTS VALUES ('shop', 'MLOG$_ORDERS', 5, 'TABLE', NULL), ('shop', 'CMP3$71', 6, 'TABLE', NULL), ('shop', 'MDRT_1A$', 7, 'TABLE', NULL)");
        oracle.alter(
                "INSERT INTO DBA_TABLES SELECT OWNER, OBJECT_NAME, NULL, 'NO', NULL, 'N', 'N', 'NO', 'NO', 1 FROM DBA_OBJECTS WHERE OBJECT_ID < 9");

        assertThat(store.send("POST", "/check", null).ok().body())
                .contains("shop.orders")
                .doesNotContain("MLOG", "CMP3", "MDRT");
    }

    @Test
    void aClosedPluggableDatabaseIsWaitedForAndAFlashbackOfItStopsTheStore() {
        start();
        oracle.failures.put("START_LOGMNR", 16331);
        Await.until("the error", oracle.failures::isEmpty);
        store.caughtUp(oracle, "shop");

        oracle.alter("UPDATE V$PDB_INCARNATION SET PDB_INCARNATION# = 1, BEGIN_RESETLOGS_SCN = " + (oracle.redo.scn + 1)
                + " WHERE CON_ID = 3");
        oracle.disconnect();
        assertThat(store.awaitState("FAILED")).contains("SALES was opened with RESETLOGS", "cdc:reposition");
        store.send("POST", "/reposition?to=now", null).ok();
        assertThat(store.caughtUp(oracle, "shop", "gap")).hasSize(1);
    }

    @Test
    void aLogSwitchBetweenTheTwoPassesLosesNothing() throws SQLException {
        oracle.withLocalUser();
        start();
        try (Connection connection = oracle.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            // So many rows do not stay in the session's private redo buffer.
            statement.execute("INSERT INTO shop.orders SELECT x, 'early' FROM SYSTEM_RANGE(1, 50) AS numbers(x)");
            store.caughtUp(oracle, "shop");
            oracle.switchesAfterCommit = true;
            connection.commit();
        }
        assertThat(store.caughtUp(oracle, "shop", "insert", "gap"))
                .extracting(record -> record.get("op").asText())
                .hasSize(50)
                .containsOnly("insert");
    }

    @Test
    void onAmazonRdsTheCheckPrintsOnlyWhatTheMasterUserCanRun() {
        oracle.withLocalUser();
        start().stop();
        oracle.alter("INSERT INTO DBA_USERS VALUES ('RDSADMIN', 'N'); CREATE SCHEMA RDSADMIN");
        oracle.alter(
                "CREATE TABLE RDSADMIN.RDS_CONFIGURATION AS SELECT 'archivelog retention hours' AS NAME, '0' AS VALUE");
        oracle.alter(
                "UPDATE V$DATABASE SET LOG_MODE = 'NOARCHIVELOG', SUPPLEMENTAL_LOG_DATA_MIN = 'NO', SUPPLEMENTAL_LOG_DATA_ALL = 'NO', FORCE_LOGGING = 'NO'");
        oracle.failures.put("START_LOGMNR", 1031);

        assertThat(store.send("POST", "/check", null).ok().body())
                .contains(
                        "automated backups",
                        "alter_supplemental_logging",
                        "force_logging",
                        "grant_sys_object('DBMS_LOGMNR', 'CDC'",
                        "archivelog retention hours")
                .doesNotContain("ALTER DATABASE", "root container");
    }

    @Test
    void oraclesOwnDriverAsksAListenerForAServiceOfOneLetter() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture<String> request = CompletableFuture.supplyAsync(
                    () -> Await.unchecked(() -> refuseService(listener)), task -> new Thread(task).start());

            store.put(Map.of(
                    "url",
                    "jdbc:oracle:thin:@//127.0.0.1:" + listener.getLocalPort() + "/x",
                    "user",
                    "cdc",
                    "password",
                    "s3cret"));

            assertThat(store.awaitState("RETRYING")).contains("Cannot reach Oracle", "ORA-12514");
            assertThat(request.join()).contains("(SERVICE_NAME=x)").doesNotContain("s3cret");
        }
    }

    /** Answers one request as a listener does that lacks the service. A TNS packet starts with its length, a checksum and its type. */
    private static String refuseService(ServerSocket listener) throws IOException {
        try (Socket client = listener.accept()) {
            DataInputStream in = new DataInputStream(client.getInputStream());
            String request = "";
            while (!request.contains("CONNECT_DATA")) {
                request = new String(in.readNBytes(in.readUnsignedShort() - 2), ISO_8859_1);
            }
            byte[] text = "(DESCRIPTION=(TMP=)(VSNNUM=0)(ERR=12514)(ERROR_STACK=(ERROR=(CODE=12514)(EMFI=4))))"
                    .getBytes(ISO_8859_1);
            ByteBuffer refusal = ByteBuffer.allocate(12 + text.length);
            refusal.putShort((short) refusal.capacity()).putShort((short) 0).putInt(4 << 24);
            client.getOutputStream()
                    .write(refusal.putShort((short) 0x2200)
                            .putShort((short) text.length)
                            .put(text)
                            .array());
            return request;
        }
    }

    private StoreClient start() {
        oracle.execute(
                "CREATE TABLE shop.orders (id INT PRIMARY KEY, note VARCHAR(20))",
                "CREATE TABLE shop.marker (id VARCHAR(36) PRIMARY KEY)");
        return store.create(oracle.storeSettings("shop"));
    }

    private void change(String statement, int code, String loggedSql) {
        oracle.execute(statement);
        synchronized (oracle.model()) {
            oracle.redo.garble(code, loggedSql);
        }
    }
}
