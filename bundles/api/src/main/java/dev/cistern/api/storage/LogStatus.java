package dev.cistern.api.storage;

import org.jspecify.annotations.Nullable;

/**
 * A log's extent.
 *
 * @param position the text of the durable source position; null before the first
 * @param bytes the size on disk
 * @param warning why retention or rewriting does not work at present; null if it does
 */
public record LogStatus(
        long firstOffset,
        long nextOffset,
        @Nullable String position,
        long bytes,
        @Nullable String warning) {}
