package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Database;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** A second server of a source's kind that syncs every commit. It takes Cistern's copy, or the source's own replication. */
interface BenchTarget extends AutoCloseable {
    Database client();

    /** Marks where each replication starts. Call it before the backlog is written. */
    void prepare();

    /** The kinds of the source's own replication. Each call of one replicates the backlog into {@code bench.t}, and returns the seconds that it took. */
    Map<String, DoubleSupplier> replications();

    @Override
    void close();
}
