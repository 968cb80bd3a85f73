package dev.cistern.storage.mvstore.retention;

import dev.cistern.storage.mvstore.segment.SegmentInfo;
import dev.cistern.storage.mvstore.segment.Segments;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Warns before a log runs out of room, or before its size limit removes what a consumer has not read. */
final class CapacityWarnings {
    private static final long ENOUGH_FREE_BYTES = 10L << 30;
    private static final int MAX_NAMES = 10;

    private CapacityWarnings() {}

    /** Warns once less than a tenth of the disk is free, unless that is still plenty. */
    static Stream<String> ofDisk(Path folder, long freeBytes, long totalBytes) {
        return freeBytes >= Math.min(totalBytes / 10, ENOUGH_FREE_BYTES)
                ? Stream.empty()
                : Stream.of("The disk of " + folder
                        + " is nearly full. Capture pauses once it is; make room, or set retention.size.");
    }

    /** A segment is an eighth of the limit, so a consumer is at risk once three quarters of it lie ahead of its segment. */
    static Stream<String> ofConsumers(Segments segments, Map<String, Long> offsets, long retentionBytes) {
        long firstOffset = segments.firstOffset();
        long safeFrom = firstOffset;
        long bytesFromThere = segments.sizeBytes();
        for (SegmentInfo segment : segments.sealed()) {
            if (bytesFromThere > retentionBytes / 4 * 3) {
                safeFrom = segment.nextOffset();
                bytesFromThere -= segment.bytes();
            }
        }
        return Stream.concat(
                named(offsets, Long.MIN_VALUE, firstOffset)
                        .map(ids -> "retention.size has removed records that were not read by " + ids
                                + ". Refill such a consumer and move it with cdc:seek."),
                named(offsets, firstOffset, safeFrom)
                        .map(ids -> "retention.size will soon remove records that are not read by " + ids
                                + ". Let such a consumer catch up, or raise the limit."));
    }

    private static Stream<String> named(Map<String, Long> offsets, long from, long to) {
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
