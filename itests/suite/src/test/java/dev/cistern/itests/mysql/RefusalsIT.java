package dev.cistern.itests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.MySqlServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checks that whatever cannot be captured stops the store with the cause and the remedy, and that nothing later is
 * stored.
 */
class RefusalsIT extends MySqlFixture {
    @Test
    void anUnknownUserFailsWhicheverErrorTheServerReturns() {
        for (int i = 0; i < 20; i++) {
            settings.put("user", "nobody" + i);
            assertThat(store.put(settings).awaitState("FAILED")).contains("refused the login of nobody" + i);
        }
    }

    @Test
    void aServerThatLogsStatementsIsRefused() {
        mysql.execute("SET GLOBAL binlog_format = MIXED");
        assertThat(store.put(settings).awaitState("FAILED"))
                .contains("binlog_format is MIXED", "SET PERSIST binlog_format = 'ROW'");
        mysql.execute("SET GLOBAL binlog_format = ROW");
        store.start();
        store.awaitRunning();
    }

    @Test
    @Tag("slow")
    void aServerWithoutABinlogIsRefused() {
        try (MySqlServer unlogged = new MySqlServer("mysql-unlogged", List.of("--skip-log-bin"))) {
            assertThat(store.put(unlogged.client().storeSettings(SHOP)).awaitState("FAILED"))
                    .contains("writes no binlog", "log_bin");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT, REPLICATION SLAVE",
                "SELECT, REPLICATION CLIENT",
                "REPLICATION SLAVE, REPLICATION CLIENT"
            })
    void aMissingPrivilegeIsNamed(String granted) {
        sql(
                "DROP USER IF EXISTS weak",
                "CREATE USER weak IDENTIFIED BY 'weak'",
                "GRANT " + granted + " ON *.* TO weak",
                "CREATE TABLE t (id INT)");
        settings.putAll(Map.of("user", "weak", "password", "weak"));
        store.put(settings)
                .awaitStatus(
                        "an outcome", status -> !status.get("state").asText().equals("STARTING"));
        sql("INSERT INTO t VALUES (1)");
        assertThat(store.awaitState("FAILED")).contains("GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT");
    }

    @Test
    void theSourcesOwnServerIdIsRefused() {
        settings.put("server.id", "1");
        assertThat(store.put(settings).awaitState("FAILED")).contains("server_id 1", "server.id");
    }

    @Test
    void aPartialJsonUpdateWithoutABeforeImageStopsTheStore() {
        store.create(settings);
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY, doc JSON)",
                "INSERT INTO t VALUES (1, JSON_ARRAY(REPEAT('x', 200), 1))",
                "SET binlog_row_value_options = PARTIAL_JSON, binlog_row_image = MINIMAL",
                "UPDATE t SET doc = JSON_SET(doc, '$[1]', 2)");
        assertThat(store.awaitState("FAILED")).contains("At binlog.", "shop.t.doc", "binlog_row_image=FULL");
        assertThat(store.records("update")).isEmpty();
    }

    @Test
    void statementFormatStopsTheStoreOnlyForACapturedTable() {
        settings.put("exclude", "shop.other");
        sql("CREATE TABLE t (id INT)", "CREATE TABLE other (id INT)");
        store.create(settings);
        sql("SET binlog_format = STATEMENT", "INSERT INTO other VALUES (1)", "UPDATE other SET id = 2");
        assertThat(caughtUp("insert")).isEmpty();
        sql("SET binlog_format = STATEMENT", "INSERT INTO t VALUES (1)");
        assertThat(store.awaitState("FAILED")).contains("shop.t was logged as a statement", "binlog_format=ROW");

        store.send("PATCH", "", Map.of("exclude", "shop.other, shop.t")).ok();
        assertThat(caughtUp("insert")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "id INT PRIMARY KEY, a CHAR(3)             | shop.t.id      | part of the table's key",
                "id INT PRIMARY KEY, a MEDIUMTEXT, b LONGTEXT AS (REPEAT('x', 30000000)) STORED | none.none.none | Raise JAVA_MAX_MEM"
            },
            quoteCharacter = '"')
    void aRowThatCannotBeStoredStopsTheStore(String columns, String excluded, String cause) {
        settings.put("exclude.columns", excluded);
        store.create(settings);
        sql("CREATE TABLE t (" + columns + ")", "INSERT INTO t (id, a) VALUES (1, 'a')");
        assertThat(store.awaitState("FAILED")).contains(cause);
        assertThat(store.records("insert")).isEmpty();
    }

    @Test
    void aFlippedBitIsNeverSkippedOrServed() throws IOException {
        assertThat(failureWith(event -> event[event.length - 8] ^= 1)).contains("checksum is wrong");
    }

    @Test
    void anEventOfAnUnknownTypeIsNeverSkipped() throws IOException {
        assertThat(failureWith(event -> setByteAndChecksum(event, 4, 99))).contains("unknown type 99");
    }

    @Test
    void anEventThatDoesNotParseIsNeverSkipped() throws IOException {
        int lengthOfText = 19 + 10 + 2 + 1 + 4;
        assertThat(failureWith(event -> setByteAndChecksum(event, lengthOfText, 200)))
                .contains("are inconsistent");
    }

    /**
     * Damages a row event in the server's binlog file, and returns the error with which the store fails. Also checks
     * that the store resumes once the event is restored.
     */
    private String failureWith(Consumer<byte[]> damage) throws IOException {
        sql("CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(20))");
        store.create(settings).stop();
        String[] start = mysql.logEnd().split(":");
        sql("INSERT INTO t VALUES (1, 'the damaged row')", "INSERT INTO t VALUES (2, 'the row after')");
        List<String> rows = mysql.query("SHOW BINLOG EVENTS IN '" + start[0] + "' FROM " + start[1]).stream()
                .filter(event -> event.get(2).equals("Write_rows"))
                .findFirst()
                .orElseThrow();
        long position = Long.parseLong(rows.get(1));
        byte[] intact = new byte[(int) (Long.parseLong(rows.get(4)) - position)];
        String error;
        try (FileChannel file =
                FileChannel.open(server.binlog(start[0]), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            file.read(ByteBuffer.wrap(intact), position);
            byte[] damaged = intact.clone();
            damage.accept(damaged);
            file.write(ByteBuffer.wrap(damaged), position);
            try {
                store.start();
                error = store.awaitState("FAILED");
            } finally {
                file.write(ByteBuffer.wrap(intact), position);
            }
        }
        assertThat(error).startsWith("At " + start[0] + ":" + position + ":");
        assertThat(store.records()).isEmpty();
        store.start();
        assertReplayEqualsSelect();
        return error;
    }

    private static void setByteAndChecksum(byte[] event, int index, int value) {
        event[index] = (byte) value;
        CRC32 crc = new CRC32();
        crc.update(event, 0, event.length - 4);
        ByteBuffer.wrap(event).order(ByteOrder.LITTLE_ENDIAN).putInt(event.length - 4, (int) crc.getValue());
    }
}
