package dev.cistern.itests.copies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Connects through PgBouncer in transaction mode, where the application inherits any session state that Cistern leaves.
 */
@Tag("slow")
class PoolerIT {
    private static final String SESSION =
            "SELECT current_setting('search_path'), current_setting('enable_seqscan'), current_setting('lock_timeout'),"
                    + " (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()), (SELECT count(*) FROM pg_prepared_statements)";

    @Test
    void aCheckAndASinkLeaveThePooledSessionAsItWas() throws IOException {
        Postgres direct = PostgresServer.shared(18).client();
        Postgres pooled = new Postgres(Workspace.freePort(), Postgres.USER);
        Path folder = Workspace.scratch("pgbouncer");
        Files.writeString(folder.resolve("users"), "\"cdc\" \"" + Postgres.PASSWORD + "\"\n");
        Files.writeString(folder.resolve("pgbouncer.ini"), """
                [databases]
                app = host=127.0.0.1 port=%d
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = trust
                auth_file = users
                pool_mode = transaction
                default_pool_size = 2
                ignore_startup_parameters = extra_float_digits
                """.formatted(direct.port(), pooled.port()));
        ProcessBuilder command = new ProcessBuilder("/usr/sbin/pgbouncer", "pgbouncer.ini").directory(folder.toFile());
        if (System.getProperty("user.name").equals("root")) {
            command.command().add("--user=nobody");
        }
        Process pooler = Workspace.spawn(command, folder.resolve("log"));
        try (CopyPipeline pipeline = new CopyPipeline(TestServer.MYSQL, TestServer.POSTGRES)) {
            List<List<String>> before = Await.value("the pooler", () -> pooled.query(SESSION), any -> true);
            assertThat(Installation.shared()
                            .api()
                            .send("POST", "/api/v1/check", pooled.storeSettings("public"))
                            .body())
                    .contains("pooler");
            assertThat(pooled.query(SESSION)).isEqualTo(before);

            pipeline.start("url", "jdbc:postgresql://127.0.0.1:" + pooled.port() + "/app", "schema", pipeline.copyName);
            pipeline.inSource("CREATE TABLE t (id INT PRIMARY KEY)");
            for (int id = 0; id < 10; id++) {
                pipeline.inSource("INSERT INTO t VALUES (" + id + ")");
                pipeline.assertCopyEqualsSource();
                assertThat(pooled.query(SESSION)).isEqualTo(before);
            }
        } finally {
            Workspace.kill(pooler);
            direct.execute("DROP TABLE IF EXISTS public.cistern_positions");
        }
    }
}
