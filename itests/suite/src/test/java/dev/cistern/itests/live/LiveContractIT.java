package dev.cistern.itests.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.db2.Db2StandIn;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.history.StandIn;
import dev.cistern.itests.oceanbase.BinlogService;
import dev.cistern.itests.oceanbase.OceanBaseStandIn;
import dev.cistern.itests.oracle.OracleStandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the command of {@code ./run live} against the stand-ins, so that its first run on a real server tests only that server. */
class LiveContractIT {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"oracle", "db2", "oceanbase"})
    void everyAssumptionThatAStandInCanTestHolds(String vendor) throws IOException, SQLException {
        try (StandIn server = switch (vendor) {
            case "oracle" -> new OracleStandIn(1, 1, 200);
            case "db2" -> new Db2StandIn(1);
            default -> new OceanBaseStandIn(1);
        }) {
            server.execute(
                    "CREATE TABLE cistern_live.customers (id INT PRIMARY KEY, name VARCHAR(20))",
                    "INSERT INTO cistern_live.customers VALUES (1, 'private')");
            Map<String, String> settings = server.storeSettings("cistern_live");
            settings.put("schema", "cistern_live");
            List<String> report = run(0, settings);
            assertThat(report)
                    .noneMatch(line -> line.matches(".*(customers|private|127\\.0\\.0\\.1|" + StandIn.PASSWORD + ").*"))
                    .anyMatch(line -> line.startsWith("Server: "))
                    .filteredOn(line -> !line.matches("(HELD|Cistern|Server|Driver|Check).*"))
                    .allMatch(line -> line.endsWith("The stand-in does not have this type"));
            assertThat(report).filteredOn(line -> line.startsWith("HELD")).hasSizeGreaterThan(10);
            assertThat(server.tables("cistern_live")).containsExactly("customers");
        }
    }

    @Test
    @Tag("slow")
    void theBinlogServicesAssumptionsHoldOnTheMySqlThatItImitates() throws IOException {
        Map<String, String> settings = BinlogService.shared().storeSettings("cistern_live");
        settings.putAll(Map.of("writer.user", "root", "writer.password", ""));
        assertThat(run(0, settings)).filteredOn(line -> line.startsWith("HELD")).hasSizeGreaterThan(17);
    }

    @Test
    @Tag("slow")
    void aServerThatLogsWrongValuesFails() throws IOException, SQLException {
        try (OceanBaseStandIn server = new OceanBaseStandIn(1)) {
            server.logsRolledBackChanges = true;
            assertThat(run(1, server.storeSettings("cistern_live")))
                    .filteredOn(line -> line.startsWith("FAILED"))
                    .singleElement()
                    .asString()
                    .contains("Rollbacks, also to a savepoint");
        }
    }

    @Test
    void aWrongPasswordEndsTheRunAtOnce() throws IOException, SQLException {
        try (StandIn server = new OceanBaseStandIn(1)) {
            Map<String, String> settings = server.storeSettings("cistern_live");
            settings.putAll(Map.of("password", "mistyped", "writer.password", StandIn.PASSWORD));
            assertThat(run(1, settings)).last().asString().contains("refused the login");
        }
    }

    private List<String> run(int exitCode, Map<String, String> settings) throws IOException {
        Path report = folder.resolve("report.txt");
        String[] arguments = Stream.concat(
                        Stream.of(settings.remove("url")),
                        settings.entrySet().stream().map(Object::toString))
                .toArray(String[]::new);
        assertThat(LiveContract.run(report, arguments))
                .as(() -> Await.unchecked(() -> Files.readString(report)))
                .isEqualTo(exitCode);
        return Files.readAllLines(report);
    }
}
