package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Database;
import java.util.Map;
import java.util.OptionalDouble;

/**
 * A benchmark's source server, with an empty table {@code bench.t} and the settings that each engine needs to read it.
 */
interface BenchSource extends AutoCloseable {
    Database client();

    /** Prepares Debezium so that every run starts at the current end of the source's log. */
    void prepare(DebeziumRunner debezium);

    Map<String, String> debeziumSettings(int run);

    BenchTarget newTarget();

    /** Returns the seconds in which the server sends the backlog to a client that discards it. Empty if the server is never the limit. */
    default OptionalDouble discardBacklog() {
        return OptionalDouble.empty();
    }

    /** Runs statements, then makes the server flush, so that its background writes do not disturb the measurement. */
    void write(String... statements);

    @Override
    void close();
}
