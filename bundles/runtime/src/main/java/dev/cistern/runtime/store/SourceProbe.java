package dev.cistern.runtime.store;

import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.runtime.lifecycle.BackgroundTask;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks a source for its figures while no reader reports them. A stopped store's slot still holds the source's log. Thread-safe. */
final class SourceProbe {
    private static final Logger LOG = LoggerFactory.getLogger(SourceProbe.class);
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    /** The source may log or count each refused login. */
    private static final Duration INTERVAL_AFTER_FAILURE = Duration.ofSeconds(30);

    private final BackgroundTask probes = new BackgroundTask();
    private volatile Map<String, Long> metrics = Map.of();

    /** Empty if they are not known. */
    Map<String, Long> metrics() {
        return metrics;
    }

    void clear() {
        metrics = Map.of();
    }

    void refresh(Executor workers, ReaderProvider reader, Source source, String logId) {
        probes.startIfDue(workers, () -> {
            try {
                metrics = reader.probe(source, logId);
                return INTERVAL;
            } catch (RuntimeException e) {
                LOG.debug("{} cannot be asked for its figures", source, e);
                clear();
                return INTERVAL_AFTER_FAILURE;
            }
        });
    }
}
