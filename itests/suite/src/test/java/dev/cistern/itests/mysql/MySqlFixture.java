package dev.cistern.itests.mysql;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test an empty database {@code shop} and a store on it, on the shared server and installation. */
abstract class MySqlFixture {
    static final String SHOP = "shop";

    final MySqlServer server = MySqlServer.plain();
    final MySql mysql = server.client();
    final StoreClient store = Installation.shared().api().store(SHOP);
    final Map<String, String> settings = mysql.storeSettings(SHOP);

    @BeforeEach
    void emptyDatabase() {
        mysql.recreate(SHOP);
    }

    @AfterEach
    void restore() {
        store.close();
        mysql.execute("SET GLOBAL binlog_row_metadata = DEFAULT, binlog_format = DEFAULT, binlog_checksum = DEFAULT");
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
