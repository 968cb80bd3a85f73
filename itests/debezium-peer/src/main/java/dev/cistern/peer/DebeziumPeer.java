package dev.cistern.peer;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;

/** Runs Debezium's engine, and prints the count of rows after the first batch and when an expected count is reached. */
public final class DebeziumPeer implements DebeziumEngine.ChangeConsumer<ChangeEvent<String, String>> {
    private final long expectedRows;
    private long rows;

    private DebeziumPeer(long expectedRows) {
        this.expectedRows = expectedRows;
    }

    /** The arguments are the engine's properties file and the number of rows to expect. */
    public static void main(String[] arguments) throws IOException {
        Properties settings = new Properties();
        try (InputStream in = Files.newInputStream(Path.of(arguments[0]))) {
            settings.load(in);
        }
        DebeziumEngine.create(Json.class)
                .using(settings)
                .notifying(new DebeziumPeer(Long.parseLong(arguments[1])))
                .build()
                .run();
        System.exit(1);
    }

    @Override
    public void handleBatch(
            List<ChangeEvent<String, String>> batch,
            DebeziumEngine.RecordCommitter<ChangeEvent<String, String>> committer)
            throws InterruptedException {
        long before = rows;
        for (ChangeEvent<String, String> event : batch) {
            if (event.destination().endsWith(".t") && event.value().startsWith("{\"before\"")) {
                rows++;
            }
        }
        if (rows > before && (before == 0 || rows >= expectedRows)) {
            System.out.println(rows);
        }
        // The last record's offset covers the whole batch.
        if (!batch.isEmpty()) {
            committer.markProcessed(batch.get(batch.size() - 1));
        }
        committer.markBatchFinished();
    }
}
