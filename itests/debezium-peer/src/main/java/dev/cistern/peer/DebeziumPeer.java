package dev.cistern.peer;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Properties;

/** Runs Debezium's engine for the benchmark, and reports its progress on standard output. */
public final class DebeziumPeer implements DebeziumEngine.ChangeConsumer<ChangeEvent<String, String>> {
    private static final String KEY_START = "\"id\":";
    private static final String OP_START = "\"op\":\"";
    private static final String OPS = "cudr";

    private final long expectedRows;
    private long rows;
    private long digest;

    private DebeziumPeer(long expectedRows) {
        this.expectedRows = expectedRows;
    }

    /**
     * Takes the engine's properties file and the number of rows to expect. After the first and the last batch, prints
     * the row count and a digest of the rows' order, ops and keys. If the expected number is 0, prints each row's key
     * and arrival time in microseconds instead.
     */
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
        long micros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        long before = rows;
        StringBuilder lines = new StringBuilder();
        for (ChangeEvent<String, String> event : batch) {
            if (!event.destination().endsWith(".t")) {
                continue;
            }
            if (expectedRows == 0) {
                lines.append(id(event.key())).append(' ').append(micros).append('\n');
            } else {
                rows++;
                addToDigest(id(event.key()), op(event.value()));
            }
        }
        if (rows > before && (before == 0 || rows >= expectedRows)) {
            lines.append(rows).append(' ').append(digest).append('\n');
        }
        System.out.print(lines);
        // The last record's offset covers the whole batch.
        if (!batch.isEmpty()) {
            committer.markProcessed(batch.get(batch.size() - 1));
        }
        committer.markBatchFinished();
    }

    /** A snapshot's query has no fixed order, so the order of reads does not count. */
    private void addToDigest(long id, int op) {
        digest = OPS.charAt(op) == 'r' ? digest + id * id : digest * 31 + id * OPS.length() + op;
    }

    private static long id(String key) {
        int start = key.lastIndexOf(KEY_START) + KEY_START.length();
        return Long.parseLong(key, start, key.indexOf('}', start), 10);
    }

    private static int op(String value) {
        return OPS.indexOf(value.charAt(value.lastIndexOf(OP_START) + OP_START.length()));
    }
}
