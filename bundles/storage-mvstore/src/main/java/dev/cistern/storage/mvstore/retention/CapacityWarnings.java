package dev.cistern.storage.mvstore.retention;

import dev.cistern.storage.mvstore.segment.SegmentInfo;
import dev.cistern.storage.mvstore.segment.Segments;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Builds the warnings that a disk is nearly full, or that the size limit removes a consumer's unread records. */
final class CapacityWarnings {
    private static final long ENOUGH_FREE_BYTES = 10L << 30;
    private static final int MAX_NAMES = 10;

    private CapacityWarnings() {}

    /** Warns if less than a tenth of the disk is free, unless at least 10 GB are free. */
    static Stream<String> ofDisk(Path folder, long freeBytes, long totalBytes) {
        return freeBytes >= Math.min(totalBytes / 10, ENOUGH_FREE_BYTES)
                ? Stream.empty()
                : Stream.of("The disk of " + folder
                        + " is nearly full. Capture pauses when it is full; free some space, or set retention.size.");
    }

    /**
     * Warns about consumers that have lost records or soon will. A segment is at most about an eighth of the size
     * limit, so a consumer is at risk once the log from its segment onwards exceeds three quarters of the limit.
     */
    static Stream<String> ofConsumers(Segments segments, Map<String, Long> offsets, long retentionBytes) {
        long firstOffset = segments.firstOffset();
        long safeFrom = firstOffset;
        long remainingBytes = segments.sizeBytes();
        for (SegmentInfo segment : segments.sealed()) {
            if (remainingBytes > retentionBytes / 4 * 3) {
                safeFrom = segment.nextOffset();
                remainingBytes -= segment.bytes();
            }
        }
        return Stream.concat(
                consumersBetween(offsets, Long.MIN_VALUE, firstOffset)
                        .map(ids -> "retention.size has removed records that were not read by " + ids
                                + ". Reload each affected consumer's data, and move its offset with cdc:seek."),
                consumersBetween(offsets, firstOffset, safeFrom)
                        .map(ids -> "retention.size will soon remove records that are not read by " + ids
                                + ". Let each affected consumer catch up, or raise retention.size."));
    }

    private static Stream<String> consumersBetween(Map<String, Long> offsets, long from, long to) {
        List<String> ids = offsets.entrySet().stream()
                .filter(consumer -> consumer.getValue() >= from && consumer.getValue() < to)
                .map(Map.Entry::getKey)
                .toList();
        return ids.isEmpty()
                ? Stream.empty()
                : Stream.of(String.join(", ", ids.subList(0, Math.min(ids.size(), MAX_NAMES)))
                        + (ids.size() > MAX_NAMES ? " and " + (ids.size() - MAX_NAMES) + " more" : ""));
    }
}
