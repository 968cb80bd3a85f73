package dev.cistern.itests.live;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The main class of {@code ./run live}, which tests a reader's assumptions on the user's server and writes a report. */
public final class LiveContract {
    private static final String USAGE = """
    Usage: ./run live URL user=NAME password=SECRET [writer.user=NAME writer.password=SECRET] [schema=NAME] [SETTING=VALUE...]
    The writer, by default the same account, creates and drops tables named cistern_live_* in that schema.""";

    private final LiveServer server;
    private final List<String> lines = new ArrayList<>();
    private boolean failed;

    private LiveContract(LiveServer server) {
        this.server = server;
    }

    public static void main(String[] arguments) throws IOException {
        System.exit(run(Workspace.root().resolve("live-report.txt"), arguments));
    }

    /** Returns the exit code: 0 if all that could be tested held, 1 if not, and 2 for wrong arguments. */
    static int run(Path report, String... arguments) throws IOException {
        Map<String, String> settings = new HashMap<>();
        Stream.of(arguments)
                .map(argument -> (argument.matches("[\\w.]+=.*") ? argument : "url=" + argument).split("=", 2))
                .forEach(pair -> settings.put(pair[0], pair[1]));
        if (!settings.containsKey("user")
                || !settings.getOrDefault("url", "").matches("(oracle|db2|oceanbase|oceanbase-binlog)://[^@\\s]+")) {
            System.err.println(
                    "The command needs a user, and a URL of oracle, db2, oceanbase or oceanbase-binlog that holds no account.\n"
                            + USAGE);
            return 2;
        }
        Vendor vendor = Vendor.of(settings);
        LiveContract contract =
                new LiveContract(new LiveServer(Installation.shared().withReader(vendor.reader), vendor, settings));
        contract.testAll();
        Files.write(report, contract.lines);
        System.out.println("The report is in " + report);
        return contract.failed ? 1 : 0;
    }

    private void testAll() {
        report("Cistern: " + Workspace.archive().getFileName() + " on Java " + Runtime.version() + ", "
                + System.getProperty("os.name") + " " + System.getProperty("os.arch"));
        List<Assumption> assumptions = Assumption.of(server.vendor());
        try (Connection connection = server.connect();
                Trial trial = new Trial(server, assumptions.get(0))) {
            DatabaseMetaData metadata = connection.getMetaData();
            report("Server: " + server.vendor() + ", " + metadata.getDatabaseProductVersion());
            report("Driver: " + metadata.getDriverName() + " " + metadata.getDriverVersion());
            JsonNode check = trial.check();
            check.get("prerequisites")
                    .forEach(result -> report("Check: " + result.get("outcome").asText() + " "
                            + result.get("name").asText() + ": "
                            + result.get("detail").asText()
                            + result.path("statements")
                                    .valueStream()
                                    .map(statement -> " " + statement.asText())
                                    .collect(Collectors.joining())));
            failed = !check.get("ready").asBoolean();
        } catch (SQLException | RuntimeException | AssertionError e) {
            report("FAILED      The writer can connect and create a table in " + server.schema() + ": "
                    + e.getMessage());
            failed = true;
        }
        if (!failed) {
            assumptions.forEach(this::test);
        }
    }

    private void test(Assumption assumption) {
        try (Trial trial = new Trial(server, assumption)) {
            trial.run();
        } catch (SQLException e) {
            report("NOT TESTED  " + assumption.name() + ": the server refused the test's SQL: " + e.getMessage());
            return;
        } catch (RuntimeException | AssertionError e) {
            report("FAILED      " + assumption.name() + ": " + e.getMessage());
            failed = true;
            return;
        }
        report("HELD        " + assumption.name());
    }

    private void report(String text) {
        String line = server.redact(text).replaceAll("\\s*\\R\\s*", " ");
        lines.add(line);
        System.out.println(line);
    }
}
