package dev.cistern.itests.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs seeded histories on random foreign keys, with kills. The replay is strict, so every derived change must be exact. */
class RandomCascadesIT {
    private static final String NAMESPACE = "cascading";
    private static final int STATEMENTS_PER_ROUND = 700;

    static List<String> versions() {
        return MySqlServer.versions();
    }

    @ParameterizedTest
    @MethodSource("versions")
    @Tag("slow")
    void replayEqualsSelect(String version) throws SQLException {
        MySqlServer server = MySqlServer.plain(version);
        MySql mysql = server.client();
        int seeds = MySqlServer.versions().size() > 1 ? 6 : 2;
        try (Installation cistern = new Installation("cistern-cascades", Map.of("JAVA_MAX_MEM", "256M")).start()) {
            for (int seed = 0; seed < seeds; seed++) {
                mysql.recreate(NAMESPACE);
                try (StoreClient store = cistern.api().store(NAMESPACE).create(mysql.storeSettings(NAMESPACE));
                        Connection connection = mysql.connect();
                        Statement statement = connection.createStatement()) {
                    RandomForeignKeys history = new RandomForeignKeys(seed, server);
                    statement.execute("USE " + NAMESPACE);
                    for (String sql : history.schema()) {
                        statement.execute(sql);
                    }
                    for (int round = 0; round < 3; round++) {
                        run(history, statement);
                        if (round == 1 && seed % 3 == 0) {
                            cistern.kill();
                            cistern.start();
                        }
                    }
                    store.assertReplayEqualsSelect(mysql, NAMESPACE);
                    assertThat(store.records("update", "delete").stream().anyMatch(record -> record.has("derived")))
                            .as("derived changes")
                            .isEqualTo(store.status().hasNonNull("keptRows"));
                    assertThat(store.records("begin"))
                            .as("repairs")
                            .noneMatch(begin -> begin.get("tx").asText().startsWith("repair:"));
                }
            }
        } finally {
            mysql.recreate(NAMESPACE);
        }
    }

    private static void run(RandomForeignKeys history, Statement statement) throws SQLException {
        for (int i = 0; i < STATEMENTS_PER_ROUND; i++) {
            try {
                statement.execute(history.statement());
            } catch (SQLException refused) {
                if (!refused.getSQLState().startsWith("23")
                        && !refused.getMessage().matches("(?i).*(foreign key|cascade).*")) {
                    throw refused;
                }
            }
        }
    }
}
