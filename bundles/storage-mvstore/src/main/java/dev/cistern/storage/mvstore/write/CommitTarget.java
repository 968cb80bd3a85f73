package dev.cistern.storage.mvstore.write;

import dev.cistern.api.storage.LogOptions;
import java.time.Duration;

/** Where a writer's batches go: straight to the active segment, or to every member of a cluster. */
public interface CommitTarget {
    /** Discards what an earlier writer left unfinished, and returns the point from which the new one continues. */
    ActiveSegmentWriter.InitialState attachWriter();

    /** Returns once the batch is durable and, if it ends a transaction, visible. */
    void write(CommitBatch batch);

    /** Does what can wait until the source has been told of a commit. */
    void afterCommit();

    void detachWriter();

    LogOptions options();

    /** The minimum time between the last batch and the next. */
    default Duration commitInterval() {
        return options().commitInterval();
    }
}
