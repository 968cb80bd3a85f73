package dev.cistern.itests.reliability;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.WriteLoad;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Creates, alters, fills and drops MySQL tables on a background thread. Their rows can be decoded only if the schema
 * history matches the binlog position.
 */
final class SchemaChurn implements AutoCloseable {
    private final CompletableFuture<Void> work;
    private volatile boolean closed;

    SchemaChurn(MySql source) {
        work = CompletableFuture.runAsync(() -> churn(source), task -> new Thread(task).start());
    }

    @Override
    public void close() {
        closed = true;
        work.join();
    }

    private void churn(MySql source) {
        for (int round = 1; !closed; round++) {
            String table = LoadedPipeline.NAMESPACE + ".passing" + round % 3;
            try {
                source.execute(
                        "DROP TABLE IF EXISTS " + table,
                        "CREATE TABLE " + table + " (id INT PRIMARY KEY)",
                        "ALTER TABLE " + table + " ADD c" + round + " INT FIRST",
                        "INSERT INTO " + table + " VALUES (" + round + ", 1)");
            } catch (IllegalStateException e) {
                if (!(e.getCause() instanceof SQLException cause && WriteLoad.isOutage(cause))) {
                    throw e;
                }
            }
            Await.pause(Duration.ofMillis(400));
        }
    }
}
