package dev.cistern.itests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.support.jdbc.DriverLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests the readers whose databases the suite cannot install, against a server that the user provides. The variable
 * CISTERN_LIVE_name holds the store's settings as JSON. CISTERN_LIVE_name_JDBC holds a JDBC URL whose account may
 * create the table CISTERN_LIVE.
 */
class LiveServersIT {
    private static final String TABLE = "CISTERN_LIVE";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            ORACLE           | oracle    | NUMBER(9) | CLOB       | ALTER TABLE CISTERN_LIVE ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS | ''
            DB2              | db2       | INTEGER   | CLOB(1M)   | ALTER TABLE CISTERN_LIVE DATA CAPTURE CHANGES                    | IMMEDIATE
            OCEANBASE        | oceanbase | INT       | MEDIUMTEXT | SELECT 1                                                         | ''
            OCEANBASE_BINLOG | mysql     | INT       | MEDIUMTEXT | SELECT 1                                                         | ''
            """)
    void changesWithASavepointALargeValueDdlAndARestartArrive(
            String name, String reader, String integer, String lob, String logging, String truncateEnd)
            throws SQLException {
        String settingsJson = System.getenv("CISTERN_LIVE_" + name);
        assumeTrue(settingsJson != null, "CISTERN_LIVE_" + name + " is not set");
        Map<String, String> settings = new HashMap<>(Map.of("include", "*." + TABLE));
        Api.parse(settingsJson)
                .properties()
                .forEach(setting ->
                        settings.put(setting.getKey(), setting.getValue().asText()));
        String large = "é".repeat(40_000);
        try (Connection connection = connect(System.getenv("CISTERN_LIVE_" + name + "_JDBC"), settings);
                Statement statement = connection.createStatement();
                StoreClient store =
                        Installation.shared().withReader(reader).api().store("live")) {
            statement.execute("CREATE TABLE " + TABLE + " (ID " + integer
                    + " NOT NULL PRIMARY KEY, TOTAL DECIMAL(8,2), BODY " + lob + ")");
            try {
                statement.execute(logging);
                store.create(settings).stop();
                connection.setAutoCommit(false);
                try (PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO " + TABLE + " VALUES (1, 9.9, ?)")) {
                    insert.setString(1, large);
                    insert.execute();
                }
                Savepoint savepoint = connection.setSavepoint();
                statement.execute("DELETE FROM " + TABLE);
                connection.rollback(savepoint);
                statement.execute("UPDATE " + TABLE + " SET TOTAL = 12");
                connection.setAutoCommit(true);
                statement.execute("ALTER TABLE " + TABLE + " ADD NOTE " + integer);
                store.start();
                store.awaitStatus(
                        "the first changes", status -> !store.records("ddl").isEmpty());
                statement.execute("INSERT INTO " + TABLE + " VALUES (2, 1, 'small', 7)");
                statement.execute("TRUNCATE TABLE " + TABLE + " " + truncateEnd);
                store.awaitStatus(
                        "the truncation", status -> !store.records("truncate").isEmpty());

                List<JsonNode> rows = store.records("insert", "update", "delete", "gap");
                assertThat(rows)
                        .extracting(row -> row.get("op").asText() + " "
                                + row.at("/after/TOTAL").asText() + " "
                                + row.at("/after/NOTE").asText())
                        .containsExactly("insert 9.90 ", "update 12.00 ", "insert 1.00 7");
                assertThat(rows.get(0).at("/after/BODY").asText()).isEqualTo(large);
            } finally {
                connection.setAutoCommit(true);
                statement.execute("DROP TABLE " + TABLE);
            }
        }
    }

    /**
     * Connects with the driver in the store's {@code driver.folder} if that is set, or else with one on the class path.
     */
    private static Connection connect(String url, Map<String, String> settings) throws SQLException {
        return settings.containsKey("driver.folder")
                ? DriverLoader.connect(Path.of(settings.get("driver.folder")), url, new Properties(), "the driver")
                : DriverManager.getConnection(url);
    }
}
