package dev.cistern.runtime.compare;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.ComparisonStatus;
import dev.cistern.runtime.config.SinkFiles;
import dev.cistern.runtime.lifecycle.Supervisor;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The comparisons of one sink. The latest is stored in a file, and continues whenever the sink delivers. Change it
 * under the lock of the sink's name. Any thread may read the status.
 */
public final class Comparisons {
    private static final Logger LOG = LoggerFactory.getLogger(Comparisons.class);

    private final SinkFiles files;
    private final InstantSource clock;
    private final SinkTasks tasks = new SinkTasks();

    private volatile @Nullable ComparisonProgress latest;
    private volatile @Nullable Supervisor supervisor;
    private volatile @Nullable ComparisonAttempt attempt;

    public Comparisons(SinkFiles files, InstantSource clock) {
        this.files = files;
        this.clock = clock;
        reload();
    }

    /** Reads the latest comparison from its file. Its thread must not be running. */
    public void reload() {
        try {
            latest = files.readComparison().map(ComparisonProgress::decode).orElse(null);
        } catch (CisternException | IllegalArgumentException | IndexOutOfBoundsException e) {
            LOG.warn("{} cannot be read, so the sink's last comparison is forgotten", files.comparisonFile(), e);
        }
        tasks.setExpected(isRunning());
    }

    public SinkTasks tasks() {
        return tasks;
    }

    /** {@code sinkProblem} says why the sink is not delivering, and is null if it is. */
    public Optional<ComparisonStatus> status(@Nullable String sinkProblem) {
        Optional<String> waiting = Optional.ofNullable(sinkProblem)
                .or(() -> Optional.ofNullable(supervisor)
                        .map(running -> running.status().error()))
                .or(() -> Optional.ofNullable(attempt).map(ComparisonAttempt::waitReason));
        return Optional.ofNullable(latest).map(progress -> progress.status(waiting.orElse(null)));
    }

    /** Whether the interval has passed since the last comparison ended. A zero interval never does. */
    public boolean isDue(Duration interval) {
        ComparisonProgress last = latest;
        return !interval.isZero()
                && (last == null
                        || (!last.isRunning()
                                && Duration.between(last.endedAt(), clock.instant())
                                                .compareTo(interval)
                                        > 0));
    }

    /** Stores a new comparison, which the next {@link #resume} starts. */
    public void request(String include, boolean repair) {
        if (isRunning()) {
            throw CisternException.conflict(
                    "The sink " + files.name() + " is being compared already",
                    "Wait for the result, or run cdc:compare --cancel " + files.name());
        }
        pause();
        ComparisonProgress requested = new ComparisonProgress(include, repair, now());
        save(requested);
        latest = requested;
    }

    public void cancel() {
        pause();
        ComparisonProgress running = latest;
        if (running == null || !running.isRunning()) {
            throw CisternException.conflict(
                    "No comparison is running", "The sink's status shows how the last one ended");
        }
        running.end(true, now());
        save(running);
    }

    /** Continues an unfinished comparison, unless its thread is running. */
    public void resume(ComparedSink sink) {
        ComparisonProgress progress = latest;
        if (supervisor == null && progress != null && progress.isRunning()) {
            supervisor = new Supervisor("The comparison of " + files.name(), "cistern-compare-" + files.name(), () -> {
                ComparisonAttempt next = new ComparisonAttempt(progress, tasks, sink, () -> save(progress), this::now);
                attempt = next;
                return next;
            });
        }
    }

    /** Ends the thread. The comparison stays unfinished. */
    public void pause() {
        Optional.ofNullable(supervisor).ifPresent(Supervisor::close);
        supervisor = null;
        attempt = null;
    }

    private boolean isRunning() {
        ComparisonProgress progress = latest;
        return progress != null && progress.isRunning();
    }

    private void save(ComparisonProgress progress) {
        files.writeComparison(progress.encode());
        tasks.setExpected(progress.isRunning());
    }

    private Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }
}
