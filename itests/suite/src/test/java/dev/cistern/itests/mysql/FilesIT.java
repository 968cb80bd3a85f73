package dev.cistern.itests.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests stores that read binlog files from a folder, without a server. */
@ParameterizedClass(name = "{0}")
@MethodSource(MySqlFixture.EVERY_VERSION)
class FilesIT extends MySqlFixture {
    private final Path folder = Workspace.scratch("binlog files");
    private final Map<String, String> fromFiles =
            new HashMap<>(Map.of("url", "binlog://" + folder, "include", "shop.*"));

    FilesIT(String version) {
        super(version);
    }

    @Test
    void filesWithoutColumnNamesNeedASchemaDumpAndTheStoreCanThenSwitchToTheServer() throws IOException {
        assumeTrue(!server.is("mariadb"), "Its dump program comes in another package");
        server.runScript(SHOP, Workspace.resource("cases/mysql/enum-set.sql"));
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9) CHARSET latin1, mood ENUM('a', 'é'))",
                "CREATE VIEW v AS SELECT 1",
                "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW BEGIN SET @a = 1; SET @b = ';'; END");
        Path dump = folder.resolve("shop.sql");
        Files.writeString(dump, Workspace.run(server.clientCommand("mysqldump", "--no-data", SHOP), ""));
        copy(logged("INSERT INTO t VALUES (1, 'Malmö', 'é')", "ALTER TABLE t ADD n INT FIRST"));
        assertThat(store.put(fromFiles).awaitState("FAILED")).contains("shop.t", "not known", "schema.file");

        store.send("PATCH", "", Map.of("schema.file", dump.toString())).ok();
        store.awaitRunning();
        Path second = server.binlog(mysql.logEnd().split(":")[0]);
        sql("INSERT INTO t VALUES (7, 2, 'b', 'a')", "FLUSH BINARY LOGS");
        try (OutputStream packed = new GZIPOutputStream(Files.newOutputStream(folder.resolve("part")))) {
            Files.copy(second, packed);
        }
        Files.move(folder.resolve("part"), folder.resolve(second.getFileName() + ".gz"));
        awaitInserts(2);
        sql("INSERT INTO t VALUES (8, 3, 'c', 'a')");
        store.put(settings);
        assertThat(caughtUp("insert"))
                .extracting(record -> record.get("after"))
                .containsExactly(
                        json("{'id':1,'name':'Malmö','mood':'é'}"),
                        json("{'n':7,'id':2,'name':'b','mood':'a'}"),
                        json("{'n':8,'id':3,'name':'c','mood':'a'}"));
    }

    @Test
    void aTruncatedFileYieldsItsWholeTransactionsAndTheRestWhenItArrives() throws IOException {
        Path file = logged(
                "CREATE TABLE t (id INT)",
                "INSERT INTO t VALUES (1)",
                "BEGIN",
                "INSERT INTO t VALUES (2)",
                "INSERT INTO t VALUES (3)",
                "COMMIT");
        List<List<String>> events = mysql.query("SHOW BINLOG EVENTS IN '" + file.getFileName() + "'");
        int lastXid = events.stream()
                .filter(event -> event.get(2).equals("Xid"))
                .mapToInt(event -> Integer.parseInt(event.get(1)))
                .max()
                .orElseThrow();
        byte[] whole = Files.readAllBytes(file);
        Path copy = Files.write(folder.resolve(file.getFileName()), Arrays.copyOf(whole, lastXid));
        store.create(fromFiles);
        awaitWarning("end inside the transaction");
        awaitInserts(1);

        Files.write(copy, Arrays.copyOfRange(whole, lastXid, lastXid + 22), StandardOpenOption.APPEND);
        assertThat(store.awaitState("FAILED")).contains("At " + file.getFileName() + ":" + lastXid, "cut off");
        assertThat(store.records("insert")).hasSize(1);

        Files.write(copy, whole);
        store.start();
        awaitInserts(3);
    }

    @Test
    void aMissingFileStopsTheStoreUntilItIsRepositioned() throws IOException {
        useMetadata("FULL");
        copy(logged("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)"));
        Path last = logged("INSERT INTO t VALUES (2)");
        copy(last);
        assertThat(store.put(fromFiles).awaitState("FAILED")).contains("Files are missing");
        reposition(last.getFileName() + ":4").ok();
        awaitInserts(2);
        assertThat(store.records("gap")).hasSize(1);
        store.assertHasNoSnapshots(fromFiles);
    }

    private Path logged(String... statements) {
        return binlogOf(() -> sql(statements));
    }

    private void copy(Path file) throws IOException {
        Files.copy(file, folder.resolve(file.getFileName()));
    }

    private void awaitInserts(int count) {
        store.awaitStatus(count + " rows", status -> store.records("insert").size() == count);
    }
}
