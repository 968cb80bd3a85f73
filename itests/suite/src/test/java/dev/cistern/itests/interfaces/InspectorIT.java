package dev.cistern.itests.interfaces;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Workspace;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Tests {@code bin/binlog} as a command-line program, with pipes and exit codes, and the same commands in Karaf's
 * shell.
 */
class InspectorIT {
    private static final Installation CISTERN = Installation.shared();
    private static final String SAMPLE = Workspace.root()
            .resolve("bundles/binlog/src/test/resources/binlogs/mysql-8.4.binlog")
            .toString();

    @Test
    void theShellPrintsWhatTheProgramDoes() {
        String printed = Workspace.run(
                CISTERN.command("binlog", "events", "-v", "--include=sample.*", "--start-position=791", SAMPLE), "");
        assertThat(printed).contains("Malmö", "Transaction payload");
        assertThat(CISTERN.shell("binlog:events -v --include=sample.* --start-position=791 " + SAMPLE))
                .contains(printed.strip());
        assertThat(CISTERN.shell("binlog:sql --help")).contains("--flashback");
        assertThat(CISTERN.shell("binlog:sql " + SAMPLE))
                .contains("The schema changed")
                .doesNotContain("Exception");
    }

    @Test
    @Tag("slow")
    void exitCodesDistinguishAUsageErrorFromAFailure() {
        assertThat(script("\"$0\" summary \"$1\" > /dev/null").exitCode()).isZero();
        assertThat(script("\"$0\" summary --start-position=x \"$1\"").exitCode())
                .isEqualTo(2);
        assertThat(script("\"$0\"").exitCode()).isEqualTo(2);
        assertThat(script("\"$0\" summary größe"))
                .isEqualTo(
                        new Workspace.Outcome(
                                1,
                                "binlog: Cannot read größe: it does not exist. Check the path, the file and its permissions.\n"));
        assertThat(script("\"$0\" events \"$1\" > /dev/full").exitCode()).isEqualTo(1);
        assertThat(script("gzip < \"$1\" | \"$0\" summary --json -").output()).contains("\"inserts\":2");
    }

    @Test
    @Tag("slow")
    void aTransactionLargerThanTheHeapIsUndoneAndAClosedPipeEndsItQuietly() {
        MySqlServer server = MySqlServer.plain();
        MySql mysql = server.client();
        mysql.recreate("large");
        mysql.execute("FLUSH BINARY LOGS");
        String file = server.binlog(mysql.logEnd().split(":")[0]).toString();
        mysql.execute(
                "CREATE TABLE large.t (id INT, body TEXT) ENGINE = BLACKHOLE",
                "SET cte_max_recursion_depth = 20000",
                "INSERT INTO large.t WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 15000) SELECT i, REPEAT('x', 10000) FROM s");
        assertThat(script("JAVA_MAX_MEM=64M \"$0\" sql --flashback \"$2\" | cut -c -42 | sed -n '6p;15005,$p'", file)
                        .output())
                .isEqualTo(
                        "DELETE FROM `large`.`t` WHERE `id` = 15000\nDELETE FROM `large`.`t` WHERE `id` = 1 AND\nCOMMIT;\n");
        assertThat(script("\"$0\" events -v \"$2\" | head -1 > /dev/null", file))
                .isEqualTo(new Workspace.Outcome(0, ""));
    }

    /**
     * Runs a bash command line in which $0 is {@code bin/binlog}, $1 the sample binlog, and $2 onwards the arguments.
     */
    private static Workspace.Outcome script(String line, String... more) {
        ProcessBuilder command = CISTERN.command("binlog", SAMPLE);
        command.command().addAll(0, List.of("bash", "-o", "pipefail", "-c", "eval \"$(cat)\""));
        command.command().addAll(List.of(more));
        return Workspace.attempt(command, line);
    }
}
