package dev.cistern.api.admin;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The status of a sink at one moment.
 *
 * @param error the cause and the remedy, while the sink is retrying, waiting or failed
 * @param nextOffset every record before this offset has been delivered; null while the store's log is not open
 * @param lag the number of undelivered records; null while the store's log is not open
 * @param lagMillis the time since the oldest undelivered record committed; null if unknown
 * @param gapOffset the offset of the gap at which the sink has failed, and which a snapshot would repair; otherwise null
 * @param repairing the sink's tables that may differ from the source until their rows have been delivered again
 * @param partial whether the sink leaves out existing rows, because of its {@code from} or because nothing can supply
 *     them; false until it has connected
 * @param comparison null if the sink has never been compared with its source
 * @param settings the settings as the user wrote them, with secrets masked
 * @param settingsVersion changes whenever the settings do, and when Cistern restarts
 */
public record SinkStatus(
        String name,
        @Nullable String store,
        StoreState state,
        @Nullable String error,
        List<String> warnings,
        @Nullable Long nextOffset,
        @Nullable Long lag,
        @Nullable Long lagMillis,
        @Nullable Long gapOffset,
        List<String> repairing,
        boolean partial,
        @Nullable ComparisonStatus comparison,
        Map<String, String> settings,
        String settingsVersion) {
    /** Returns a copy for a user who may not read the source's values. */
    public SinkStatus withoutExamples() {
        return new SinkStatus(
                name,
                store,
                state,
                error,
                warnings,
                nextOffset,
                lag,
                lagMillis,
                gapOffset,
                repairing,
                partial,
                comparison == null ? null : comparison.withoutExamples(),
                settings,
                settingsVersion);
    }
}
