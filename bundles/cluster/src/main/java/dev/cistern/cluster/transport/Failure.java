package dev.cistern.cluster.transport;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.StaleSettingsException;
import dev.cistern.api.cluster.NoLeaderException;
import dev.cistern.api.storage.OffsetOutOfRangeException;
import java.util.List;

/**
 * A {@link CisternException} on its way to the caller. It keeps the subclasses by which callers decide.
 *
 * @param offsets the offset and the log's range, if the offset was out of range
 */
record Failure(String type, CisternException.Kind kind, String reason, String remedy, List<Long> offsets) {
    static Failure of(CisternException failure) {
        List<Long> offsets = failure instanceof OffsetOutOfRangeException range
                ? List.of(range.offset(), range.firstOffset(), range.nextOffset())
                : List.of();
        return new Failure(
                failure.getClass().getSimpleName(), failure.kind(), failure.reason(), failure.remedy(), offsets);
    }

    CisternException toException() {
        return switch (type) {
            case "OffsetOutOfRangeException" ->
                new OffsetOutOfRangeException(offsets.get(0), offsets.get(1), offsets.get(2));
            case "StaleSettingsException" -> new StaleSettingsException(reason, remedy);
            case "NoLeaderException" -> new NoLeaderException(reason, remedy);
            default -> CisternException.fatal(reason, remedy).as(kind);
        };
    }
}
