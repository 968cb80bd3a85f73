package dev.cistern.itests.copies;

import static dev.cistern.itests.copies.TestServer.MYSQL;
import static dev.cistern.itests.copies.TestServer.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Proxy;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Copies under load and faults. A table without a key shows any change that is applied twice. */
class CopyFaultsIT {
    @ParameterizedTest
    @CsvSource({"MYSQL, POSTGRES", "POSTGRES, MYSQL"})
    void aLinkThatIsCutOrFallsSilentLosesAndRepeatsNothing(TestServer from, TestServer to) throws IOException {
        Random random = new Random(1);
        try (Proxy proxy = new Proxy(to.database().port());
                CopyPipeline pipe = new CopyPipeline(Installation.shared(), from, to, proxy.port()).start()) {
            try (TransferLoad transfers = new TransferLoad(pipe)) {
                for (int cut = 0; cut < 3; cut++) {
                    pipe.sink.awaitDelivery(pipe.store);
                    proxy.cutAfter(random.nextInt(2000));
                }
                // The target still has the silent session, with whatever it had locked.
                pipe.sink.awaitDelivery(pipe.store);
                proxy.stallAfter(random.nextInt(2000));
                pipe.sink.send("POST", "/stop", null).ok();
                pipe.restart();
                pipe.sink.awaitDelivery(pipe.store);
                transfers.assertAlwaysWhole();
            }
            pipe.assertCopyEqualsSource();
        }
    }

    @Test
    @Tag("slow")
    void bothDirectionsEqualTheirSourcesAfterKills() {
        Random random = new Random(2);
        try (Installation cistern = new Installation("cistern-copies", Map.of("JAVA_MAX_MEM", "256M")).start();
                CopyPipeline one = new CopyPipeline(
                                cistern, MYSQL, POSTGRES, POSTGRES.database().port())
                        .start();
                CopyPipeline other = new CopyPipeline(
                                cistern, POSTGRES, MYSQL, MYSQL.database().port())
                        .start()) {
            try (TransferLoad first = new TransferLoad(one);
                    TransferLoad second = new TransferLoad(other)) {
                for (int kill = 0; kill < 10; kill++) {
                    one.sink.awaitState("RUNNING");
                    other.sink.awaitState("RUNNING");
                    String add = "ALTER TABLE ledger ADD c" + kill + " INT DEFAULT " + kill;
                    one.inSource(
                            "CREATE TABLE t" + kill + " (n INT)",
                            "INSERT INTO t" + kill + " VALUES (1)",
                            "RENAME TABLE t" + kill + " TO u" + kill);
                    other.inSource(add);
                    Await.pause(Duration.ofMillis(random.nextInt(2000)));
                    cistern.kill();
                    cistern.start();
                }
                first.assertAlwaysWhole();
                second.assertAlwaysWhole();
            }
            one.assertCopyEqualsSource();
            other.assertCopyEqualsSource();
            assertThat(one.copied("entries")).hasSizeGreaterThan(500);
        }
    }

    @Test
    @Tag("slow")
    void aTransactionLargerThanTheHeapArrivesWhole() {
        try (CopyPipeline pipe = new CopyPipeline(POSTGRES, MYSQL).start()) {
            pipe.inSource(
                    "CREATE TABLE t (id int PRIMARY KEY, body text)",
                    "INSERT INTO t SELECT n, repeat(md5(n::text), 32) FROM generate_series(1, 300000) n");
            Await.value(
                    "all rows",
                    Duration.ofMinutes(5),
                    () -> {
                        String count = MYSQL.database()
                                .query("SELECT COUNT(*) FROM " + pipe.copyName + ".t")
                                .get(0)
                                .get(0);
                        assertThat(count).isIn("0", "300000");
                        Await.pause(Duration.ofSeconds(1));
                        return count;
                    },
                    "300000"::equals);
        }
    }

    @ParameterizedTest
    @EnumSource(TestServer.class)
    void aWrongLoginFailsAndAnAbsentServerIsRetried(TestServer to) {
        try (CopyPipeline pipe = new CopyPipeline(MYSQL, to)) {
            assertThat(pipe.start("password", "hunter2").sink.awaitState("FAILED"))
                    .contains("Correct the sink's user, password");
            String url = pipe.sink.status().at("/settings/url").asText();
            pipe.start("url", url.replace(":" + to.database().port(), ":" + Workspace.freePort()));
            assertThat(pipe.sink.awaitState("RETRYING")).contains("Cannot reach", "keeps trying");
            assertThat(pipe.sink.status() + Installation.shared().read("data/log/karaf.log"))
                    .doesNotContain("hunter2");

            Map.of(
                            "jdbc:sqlserver://127.0.0.1/x", "PostgreSQL, MySQL or MariaDB",
                            "jdbc:mysql://127.0.0.1", "lacks the host or the database",
                            "jdbc:mysql://127.0.0.1/x?allowLoadLocalInfile=true", "no URL option allowLoadLocalInfile",
                            "postgres://127.0.0.1/x?socketFactory=a.B", "no URL option socketFactory")
                    .forEach((bad, cause) -> assertThat(pipe.sink
                                    .send("PATCH", "", Map.of("url", bad))
                                    .detail())
                            .contains(cause));
        }
    }
}
