package dev.cistern.itests.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test an empty database {@code shop} and a store client for it, on the shared server and installation. */
abstract class MySqlFixture {
    static final String SHOP = "shop";

    static final String EVERY_VERSION = "dev.cistern.itests.harness.MySqlServer#versions";

    final MySqlServer server;
    final MySql mysql;
    final StoreClient store = Installation.shared().api().store(SHOP);
    final Map<String, String> settings;

    MySqlFixture() {
        this(MySqlServer.DEFAULT_VERSION);
    }

    MySqlFixture(String version) {
        server = MySqlServer.plain(version);
        mysql = server.client();
        settings = mysql.storeSettings(SHOP);
    }

    @BeforeEach
    void emptyDatabase() {
        mysql.recreate(SHOP);
    }

    @AfterEach
    void restore() {
        store.close();
        mysql.execute("SET GLOBAL binlog_format = ROW, GLOBAL binlog_checksum = CRC32");
        useMetadata("DEFAULT");
    }

    /** Sets binlog_row_metadata. MySQL 5.7 lacks that variable, so there a test that needs FULL is skipped. */
    void useMetadata(String level) {
        if (server.is("5.7")) {
            assumeTrue(!level.equals("FULL"));
        } else {
            mysql.execute("SET GLOBAL binlog_row_metadata = " + level);
        }
    }

    void assumeMySql8() {
        assumeTrue(!server.is("5.7") && !server.is("mariadb"));
    }

    /** The scripts of {@code cases/mysql}. */
    static Stream<String> caseScripts() {
        return Stream.of(
                "binary-padding",
                "bit-widths",
                "charsets",
                "create-select",
                "early-dates",
                "enum-set",
                "json-opaque",
                "negative-time",
                "savepoint-rollback",
                "zero-dates",
                "awkward-columns",
                "compressed-transaction",
                "json-partial",
                "xa-rollback");
    }

    /** Skips the test if this server version cannot run the given script of {@code cases/mysql}. */
    void assumeItRuns(String script) {
        if (script.matches("awkward-columns|compressed-transaction|json-partial|xa-rollback")) {
            assumeMySql8();
        }
        assumeTrue(!(script.equals("json-opaque") && server.is("mariadb")));
    }

    /** Runs the work between two binlog rotations, and returns the file that holds its events. */
    Path binlogOf(Runnable work) {
        mysql.execute("FLUSH BINARY LOGS");
        Path file = server.binlog(mysql.logEnd().split(":")[0]);
        work.run();
        mysql.execute("FLUSH BINARY LOGS");
        return file;
    }

    Api.Response reposition(String target) {
        return store.send("POST", "/reposition?to=" + URLEncoder.encode(target, UTF_8), null);
    }

    /** Waits for the store to catch up, and returns the ids of the inserted rows. */
    List<Integer> insertedIds() {
        return caughtUp("insert").stream()
                .map(record -> record.at("/after/id").asInt())
                .toList();
    }

    void awaitWarning(String part) {
        store.awaitStatus(
                "a warning", status -> status.get("warnings").toString().contains(part));
    }

    void sql(String... statements) {
        mysql.execute(
                Stream.concat(Stream.of("USE " + SHOP), Stream.of(statements)).toArray(String[]::new));
    }

    void assertReplayEqualsSelect() {
        store.assertReplayEqualsSelect(mysql, SHOP);
    }

    List<JsonNode> caughtUp(String... ops) {
        return store.caughtUp(mysql, SHOP, ops);
    }

    static JsonNode json(String withSingleQuotes) {
        return Api.parse(withSingleQuotes.replace('\'', '"'));
    }
}
