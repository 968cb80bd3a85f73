package dev.cistern.api.storage;

import java.time.Duration;

/**
 * A log's settings for commits and retention.
 *
 * @param retentionTime the age after which records are removed, once every known consumer has read them
 * @param retentionBytes the size beyond which the oldest records are removed, even if they are unread
 * @param commitInterval the minimum time between two commits under load
 * @param segmentBytes the size at which a new segment file is started
 * @param compress whether newly written blocks are compressed
 * @param index whether the log has a search index
 */
public record LogOptions(
        Duration retentionTime,
        long retentionBytes,
        Duration commitInterval,
        long segmentBytes,
        boolean compress,
        boolean index) {}
