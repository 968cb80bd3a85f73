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

/**
 * Tests the JDBC sink under load and faults. The load includes a table without a key, in which a change that is applied
 * twice leaves a duplicate row.
 */
class CopyFaultsIT {
    @ParameterizedTest
    @CsvSource({"MYSQL, POSTGRES", "POSTGRES, MYSQL"})
    void aCutOrStalledConnectionLosesAndRepeatsNothing(TestServer from, TestServer to) throws IOException {
        Random random = new Random(1);
        try (Proxy proxy = new Proxy(to.database().port());
                CopyPipeline pipeline = new CopyPipeline(Installation.shared(), from, to, proxy.port()).start()) {
            try (TransferLoad transfers = new TransferLoad(pipeline)) {
                for (int cut = 0; cut < 3; cut++) {
                    pipeline.sink.awaitDelivery(pipeline.store);
                    proxy.cutAfter(random.nextInt(2000));
                }
                // After this stall the target keeps the old session open, with its locks, while the sink reconnects.
                pipeline.sink.awaitDelivery(pipeline.store);
                proxy.stallAfter(random.nextInt(2000));
                pipeline.sink.send("POST", "/stop", null).ok();
                pipeline.restart();
                pipeline.sink.awaitDelivery(pipeline.store);
                transfers.assertNoPartialTransactionSeen();
            }
            pipeline.assertCopyEqualsSource();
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
                first.assertNoPartialTransactionSeen();
                second.assertNoPartialTransactionSeen();
            }
            one.assertCopyEqualsSource();
            other.assertCopyEqualsSource();
            assertThat(one.targetRows("entries")).hasSizeGreaterThan(500);
        }
    }

    @Test
    @Tag("slow")
    void aTransactionLargerThanTheHeapArrivesWhole() {
        try (CopyPipeline pipeline = new CopyPipeline(POSTGRES, MYSQL).start()) {
            pipeline.inSource(
                    "CREATE TABLE t (id int PRIMARY KEY, body text)",
                    "INSERT INTO t SELECT n, repeat(md5(n::text), 32) FROM generate_series(1, 300000) n");
            Await.value(
                    "all rows",
                    Duration.ofMinutes(5),
                    () -> {
                        String count = MYSQL.database()
                                .query("SELECT COUNT(*) FROM " + pipeline.copyName + ".t")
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
    void aWrongLoginFailsAndAnUnreachableServerIsRetried(TestServer to) {
        try (CopyPipeline pipeline = new CopyPipeline(MYSQL, to)) {
            assertThat(pipeline.start("password", "hunter2").sink.awaitState("FAILED"))
                    .contains("Correct the sink's user, password");
            String url = pipeline.sink.status().at("/settings/url").asText();
            pipeline.start("url", url.replace(":" + to.database().port(), ":" + Workspace.freePort()));
            assertThat(pipeline.sink.awaitState("RETRYING")).contains("Cannot reach", "keeps trying");
            assertThat(pipeline.sink.status() + Installation.shared().read("data/log/karaf.log"))
                    .doesNotContain("hunter2");

            Map.of(
                            "jdbc:sqlserver://127.0.0.1/x", "PostgreSQL, MySQL or MariaDB",
                            "jdbc:mysql://127.0.0.1", "lacks the host or the database",
                            "jdbc:mysql://127.0.0.1/x?allowLoadLocalInfile=true", "no URL option allowLoadLocalInfile",
                            "postgres://127.0.0.1/x?socketFactory=a.B", "no URL option socketFactory")
                    .forEach((bad, cause) -> assertThat(pipeline.sink
                                    .send("PATCH", "", Map.of("url", bad))
                                    .detail())
                            .contains(cause));
        }
    }
}
