package dev.cistern.client;

import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Where a subscription starts. Finding it fails at once if no address of Cistern can be reached. */
record StartPosition(String logId, long offset) {
    /** Resolves the parameters of a request for records. Its limit must be 0, so that the response is like one without rows. */
    static StartPosition of(StoreApi api, Map<String, String> parameters) throws InterruptedException {
        try (KeptRows none = KeptRows.open(api, () -> api.records(parameters))) {
            return new StartPosition(none.logId(), none.nextOffset());
        }
    }

    /** Passes on the kept rows, and returns the position that follows them. */
    static StartPosition afterRows(StoreApi api, Map<String, String> filter, Consumer<ChangeRecord> action)
            throws InterruptedException {
        try (KeptRows rows = KeptRows.open(api, () -> api.rows(filter))) {
            for (Optional<Message> row = rows.next(); row.isPresent(); row = rows.next()) {
                action.accept(ChangeRecord.of(row.get()));
            }
            return new StartPosition(rows.logId(), rows.nextOffset());
        } catch (StoreReplacedException conflict) {
            // The request names no log, so a conflict means that a table is not kept or not complete.
            throw new ClientException(conflict.status(), String.valueOf(conflict.getMessage()), null);
        }
    }
}
