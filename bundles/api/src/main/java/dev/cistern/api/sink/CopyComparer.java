package dev.cistern.api.sink;

import dev.cistern.api.model.TableSchema;
import dev.cistern.api.settings.Setting;
import java.time.Duration;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Compares a copy's tables with rows of the source, one table at a time, and changes none of their rows. The sink
 * thread calls it between batches. After a failure, the runtime closes the {@link SinkWriter} that it belongs to.
 */
@ConsumerType
public interface CopyComparer {
    /** A provider whose writers have a comparer lists this among its settings. */
    Setting<Duration> INTERVAL = Setting.duration(
                    "compare.interval",
                    "none",
                    "How often to compare the copy with its source, such as 24h; never by default")
            .orUnlimited(Duration.ZERO);

    /** How the target's rows are found for a chunk. It stays the same from a table's first chunk to its last. */
    enum Matching {
        /** The chunk's range of keys is read. This is fast, and works if the target orders keys as the source does. */
        BY_RANGE,
        /** Each row is looked up, which works whatever the order is. */
        BY_KEY
    }

    /** Prepares for the first chunk of a table. Whatever it notes in the target must survive a new connection. */
    void begin(TableSchema table, Matching matching);

    /**
     * Compares the next chunk, which shows the source as of the offset that the target has just committed.
     *
     * @param forRepair whether the extra rows are going to be deleted, which the sink's settings may forbid
     * @return empty if the table must be compared from its start again, and then {@link Matching#BY_KEY}
     */
    Optional<Differences> compare(SourceChunk chunk, Matching matching, boolean forRepair);

    /** Removes what {@link #begin} has left in the target. It is cheap if there is nothing. */
    void end();
}
