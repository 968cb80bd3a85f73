package dev.cistern.connect;

import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * Where the connector goes on. Connect stores it with each record.
 *
 * @param offset the first record of the log that has not been delivered in full
 * @param skip how many of that record's messages have been delivered
 * @param needsRows whether the kept rows have yet to be delivered in full
 */
record SourcePosition(String logId, long offset, int skip, boolean needsRows) {
    static SourcePosition of(Map<String, ?> stored) {
        if (!(stored.get("logId") instanceof String logId) || !(stored.get("offset") instanceof Number offset)) {
            throw new ConnectException(
                    "An offset needs the store's logId and a number as offset, and this is " + stored + ".");
        }
        return new SourcePosition(
                logId,
                offset.longValue(),
                stored.get("skip") instanceof Number skip ? skip.intValue() : 0,
                Boolean.TRUE.equals(stored.get("needsRows")));
    }

    static Map<String, String> partitionOf(String store) {
        return Map.of("store", store);
    }

    SourcePosition at(long newOffset, int newSkip) {
        return new SourcePosition(logId, newOffset, newSkip, needsRows);
    }

    Map<String, Object> toMap() {
        return needsRows
                ? Map.of("logId", logId, "offset", offset, "skip", skip, "needsRows", true)
                : Map.of("logId", logId, "offset", offset, "skip", skip);
    }
}
