package dev.cistern.itests.copies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.WriteLoad;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Runs a {@link WriteLoad}, plus a thread that commits transactions whose entries sum to zero. That thread also polls
 * the sum in the target, where any other value reveals a partly applied transaction.
 */
final class TransferLoad implements AutoCloseable {
    private final WriteLoad load;
    private final CompletableFuture<Void> work;
    private final Set<String> sums = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    TransferLoad(CopyPipeline pipeline) {
        pipeline.inSource("CREATE TABLE entries (amount INT)", "INSERT INTO entries VALUES (0)");
        pipeline.awaitDelivery();
        load = new WriteLoad(pipeline.from.database(), pipeline.name, 1, Duration.ofMillis(20), 2000);
        work = CompletableFuture.runAsync(
                () -> Await.unchecked(() -> transfer(pipeline)), task -> new Thread(task).start());
    }

    void assertNoPartialTransactionSeen() {
        assertThat(sums).containsExactly("0");
    }

    @Override
    public void close() {
        closed = true;
        load.close();
        work.join();
    }

    private Void transfer(CopyPipeline pipeline) throws SQLException {
        try (Connection source = pipeline.from.database().connect();
                Connection target = pipeline.to.database().connect();
                Statement writing = source.createStatement();
                Statement reading = target.createStatement()) {
            for (int amount = 1; !closed; amount++) {
                writing.execute("INSERT INTO " + pipeline.name + ".entries VALUES (" + amount + "), (" + amount + "), ("
                        + -2 * amount + ")");
                try (ResultSet sum =
                        reading.executeQuery("SELECT SUM(amount) FROM " + pipeline.copyName + ".entries")) {
                    sum.next();
                    sums.add(sum.getString(1));
                }
                Await.pause(Duration.ofMillis(20));
            }
        }
        return null;
    }
}
