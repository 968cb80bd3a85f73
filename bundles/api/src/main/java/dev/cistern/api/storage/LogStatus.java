package dev.cistern.api.storage;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A log's offsets, size and warnings at one moment.
 *
 * @param position the text of the durable source position; null until a reader has started
 * @param sizeBytes the size on disk
 * @param freeBytes the free space on the log's disk
 * @param warnings messages for the operator about disk space, retention, damage and failed maintenance
 */
public record LogStatus(
        long firstOffset,
        long nextOffset,
        @Nullable String position,
        long sizeBytes,
        long freeBytes,
        IndexStatus index,
        List<String> warnings) {}
