package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.oracle.OracleStandIn;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Measures how capture from the Oracle stand-in scales with the number of mining connections. Each connection is
 * throttled to imitate LogMiner.
 */
final class MiningBenchmark {

    private static final int TRANSACTIONS = 640;
    private static final int ROWS_EACH = 100;
    private static final int ROWS_PER_LOG = 4000;
    private static final int ROWS_PER_SECOND = 5000;

    private MiningBenchmark() {}

    static void run(MarkdownReport report) {
        try (OracleStandIn oracle = new OracleStandIn(1, 1, ROWS_PER_LOG);
                Installation cistern =
                        new Installation("bench-mining", Map.of()).start().withReader("oracle")) {
            oracle.execute("CREATE TABLE bench.orders (id INT PRIMARY KEY, note VARCHAR(200))");
            for (int i = 0; i < TRANSACTIONS; i++) {
                oracle.execute(IntStream.range(i * ROWS_EACH, (i + 1) * ROWS_EACH)
                        .mapToObj(id -> "(" + id + ", '"
                                + UUID.nameUUIDFromBytes(new byte[] {(byte) id, (byte) (id >> 8)})
                                        .toString()
                                        .repeat(4) + "')")
                        .collect(Collectors.joining(", ", "INSERT INTO bench.orders VALUES ", "")));
            }
            oracle.throttle(ROWS_PER_SECOND);
            double single = 0;
            for (int connections : new int[] {1, 2, 4}) {
                double rate = IntStream.range(0, Benchmark.RUNS)
                        .mapToDouble(run -> drain(cistern, oracle, connections))
                        .sorted()
                        .toArray()[Benchmark.RUNS / 2];
                single = connections == 1 ? rate : single;
                report.row(
                        "Mining connections | Rows/s | Ratio", "%d | %,.0f | %.1f", connections, rate, rate / single);
            }
        } catch (IOException | SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static double drain(Installation cistern, OracleStandIn oracle, int connections) {
        Map<String, String> settings = oracle.storeSettings("bench");
        settings.putAll(Map.of("start", "earliest", "mining.connections", String.valueOf(connections)));
        try (StoreClient store = cistern.api().store("mining").create(settings)) {
            long startNanos = System.nanoTime();
            store.awaitStatus(
                    "all rows", status -> status.get("nextOffset").asLong() >= 3 + TRANSACTIONS * (ROWS_EACH + 2L));
            double rate = TRANSACTIONS * ROWS_EACH * 1e9 / (System.nanoTime() - startNanos);
            store.replayInto(new Replica()).assertEquals(oracle, "bench");
            return rate;
        }
    }
}
