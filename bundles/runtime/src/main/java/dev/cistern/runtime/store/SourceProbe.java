package dev.cistern.runtime.store;

import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.runtime.capture.Primary;
import dev.cistern.runtime.lifecycle.BackgroundTask;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls a source for its metrics while no reader reports them. They still matter then, because a stopped store's
 * replication slot keeps the source from freeing its log. Thread-safe.
 */
final class SourceProbe {
    private static final Logger LOG = LoggerFactory.getLogger(SourceProbe.class);
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    /** Longer than the usual interval, since the source may log or count each refused login. */
    private static final Duration INTERVAL_AFTER_FAILURE = Duration.ofSeconds(30);

    private final BackgroundTask probes = new BackgroundTask(Duration.ZERO);
    private volatile Map<String, Long> metrics = Map.of();

    /** Empty if the metrics are not known. */
    Map<String, Long> metrics() {
        return metrics;
    }

    void clear() {
        metrics = Map.of();
    }

    void refresh(Executor workers, ReaderProvider reader, Source source, String logId) {
        probes.startIfDue(workers, () -> {
            try {
                metrics = reader.probe(Primary.find(reader, source).source(), logId);
                return INTERVAL;
            } catch (RuntimeException e) {
                LOG.debug("The metrics of {} cannot be read", source, e);
                clear();
                return INTERVAL_AFTER_FAILURE;
            }
        });
    }
}
