package dev.cistern.itests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.FaultCheck;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.harness.WriteLoad;
import dev.cistern.reader.postgres.connection.PostgresConnections;
import dev.cistern.reader.postgres.connection.PostgresEndpoint;
import dev.cistern.reader.postgres.connection.ReplicationStream;
import dev.cistern.reader.postgres.connection.StandbyFeedback;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Checks that the replication slot advances only past durable changes, and that a slot that lost changes stops the
 * store.
 */
class SlotIT extends PostgresFixture {
    @Test
    @Tag("slow")
    void anIdleStoreFreesTheWalOfOtherWorkButNeverPassesItsOwnPosition() {
        store.create(settings);
        superuser.execute(
                "CREATE TABLE public.elsewhere AS SELECT generate_series(1, 100000) AS n",
                "DROP TABLE public.elsewhere");
        String end = postgres.value("SELECT pg_current_wal_lsn()");
        Await.until("the slot to move", () -> {
            String confirmed = postgres.value(
                    "SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = '" + slot() + "'");
            assertThat(atLeast(store.status().get("position").asText(), confirmed))
                    .isTrue();
            return atLeast(confirmed, end);
        });
        assertThat(store.status().at("/source/retainedWalBytes").asLong()).isPositive();
        assertThat(store.nextOffset()).isZero();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "SELECT pg_drop_replication_slot('%s')                          | is gone",
                "SELECT pg_replication_slot_advance('%s', pg_current_wal_lsn()) | was advanced",
                "DROP PUBLICATION %s                                            | is gone"
            })
    void tamperingStopsTheStore(String statement, String cause) {
        store.create(settings).stop();
        sql("INSERT INTO ledger (id) VALUES (1)");
        Await.until(
                "the slot to be free",
                () -> postgres.value("SELECT count(*) FROM pg_replication_slots WHERE active")
                        .equals("0"));
        sql(statement.formatted(slot()));
        String slots = postgres.value("SELECT count(*) FROM pg_replication_slots");
        store.start();
        assertThat(store.awaitState("FAILED")).contains(slot(), cause, "changes are lost", "cdc:reposition");
        assertThat(postgres.value("SELECT count(*) FROM pg_replication_slots")).isEqualTo(slots);
        store.send("POST", statement.contains("slot") ? "/reposition" : "/reposition?to=now", null)
                .ok();
        sql("INSERT INTO ledger (id) VALUES (2)");
        assertThat(store.caughtUp(postgres, SHOP, "gap", "insert"))
                .extracting(record -> record.get("op").asText() + record.path("key"))
                .containsExactly("gap", "insert{\"id\":2}");
        assertThat(store.send("POST", "/reposition", null).body()).contains("still holds");
    }

    @Test
    @Tag("slow")
    void aServerThatCrashesIsFollowedUntilItsSlotIsLostOrItIsReplaced() {
        try (PostgresServer own = new PostgresServer(
                "postgres-crashed", version(), List.of("--fsync=off", "--logical_decoding_work_mem=64kB"))) {
            Postgres source = own.client();
            source.recreate(SHOP);
            WriteLoad.createTables(source, SHOP);
            FaultCheck.run(store.create(source.storeSettings(SHOP)), source, SHOP, 3, 5, () -> {
                own.stopImmediately();
                own.start();
            });

            store.stop();
            source.asSuperuser().execute("ALTER SYSTEM SET max_slot_wal_keep_size = 1", "SELECT pg_reload_conf()");
            Await.until("the slot to be invalidated", () -> {
                source.asSuperuser().execute("UPDATE shop.marker SET id = id", "SELECT pg_switch_wal()", "CHECKPOINT");
                return source.value("SELECT wal_status FROM pg_replication_slots")
                        .equals("lost");
            });
            store.start();
            assertThat(store.awaitState("FAILED")).contains("was invalidated", "max_slot_wal_keep_size");
            store.put(settings);
            assertThat(store.awaitState("FAILED")).contains("of cluster", "own database");
            store.put(source.storeSettings(SHOP));
        }
        assertThat(store.send("DELETE", "", null).json().get("warnings").toString())
                .contains("SELECT pg_drop_replication_slot('" + slot());
    }

    @Test
    void aServerWithoutLogicalDecodingIsRefused() {
        try (PostgresServer plain = new PostgresServer("postgres-plain", version(), List.of("--wal_level=replica"))) {
            assertThat(store.put(plain.client().storeSettings(SHOP)).awaitState("FAILED"))
                    .contains("wal_level is replica", "ALTER SYSTEM");
        }
    }

    @Test
    void tlsChecksTheCertificateAndTheHostName() {
        Path keys = Workspace.scratch("postgres-keys");
        for (String name : List.of("server", "other")) {
            String command =
                    "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout %1$s.key -out %1$s.crt";
            Workspace.run(new ProcessBuilder(command.formatted(name).split(" ")).directory(keys.toFile()), "");
        }
        List<String> tls = List.of(
                "--ssl=on",
                "--ssl_cert_file=" + keys.resolve("server.crt"),
                "--ssl_key_file=" + keys.resolve("server.key"));
        try (PostgresServer secure = new PostgresServer("postgres-tls", version(), tls)) {
            String url = "postgres://%s:" + secure.client().port() + "/app?sslmode=verify-full&sslrootcert=" + keys
                    + "/%s.crt";
            for (String wrong : List.of(url.formatted("localhost", "other"), url.formatted("127.0.0.1", "server"))) {
                settings.put("url", wrong);
                assertThat(store.put(settings).awaitState("FAILED")).contains("is not trusted", "sslrootcert");
            }
            settings.put("url", url.formatted("localhost", "server"));
            store.create(settings);
            assertThat(
                            secure.client()
                                    .value(
                                            "SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'cistern'"))
                    .isEqualTo("t");
            store.close();
        }
    }

    /** A test cannot slow the disk down, so it leaves the stream unread for longer than the server's timeout. */
    @Test
    @Tag("slow")
    void theConnectionStaysOpenWhileTheReaderWaitsForTheDisk() {
        store.create(settings).stop();
        whileTheSlotIsHeld(() -> {
            String sender = slotHolder();
            Await.pause(Duration.ofSeconds(13));
            assertThat(slotHolder()).isNotNull().isEqualTo(sender);
        });
    }

    /** A member that takes over finds the slot held for the lost leader, and a backoff would make it start late. */
    @Test
    @Tag("slow")
    void aStoreWaitsForAHeldSlotBeforeItReportsTheOtherReader() {
        store.create(settings).stop();
        whileTheSlotIsHeld(() -> {
            store.send("POST", "/start", null).ok();
            Await.until(
                    "the store to poll the slot",
                    () -> !superuser
                            .query("SELECT pid FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(0.1)'")
                            .isEmpty());
            assertThat(store.status().get("state").asText()).isEqualTo("STARTING");
            assertThat(store.awaitState("RETRYING")).contains(slot(), "is being read by another connection");
        });
        store.awaitRunning();
    }

    /** Opens the reader's replication stream directly, and leaves it unread. */
    private void whileTheSlotIsHeld(Runnable work) {
        PostgresConnections direct = new PostgresConnections(new PostgresEndpoint(
                "127.0.0.1:" + postgres.port(), "app", Postgres.USER, Postgres.PASSWORD, Map.of()));
        Await.until("the slot to be free", () -> slotHolder() == null);
        try (ReplicationStream stream = new ReplicationStream(direct.connectForReplication(), new StandbyFeedback())) {
            stream.start(slot(), 0, List.of(slot()), version(), false);
            work.run();
        } finally {
            direct.close();
        }
    }

    private String slotHolder() {
        return postgres.value("SELECT active_pid FROM pg_replication_slots WHERE slot_name = '" + slot() + "'");
    }

    private boolean atLeast(String lsn, String other) {
        return postgres.value("SELECT '" + lsn + "'::pg_lsn >= '" + other + "'").equals("t");
    }
}
