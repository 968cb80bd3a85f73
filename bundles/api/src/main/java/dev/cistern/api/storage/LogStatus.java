package dev.cistern.api.storage;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A log's extent.
 *
 * @param position the text of the durable source position; null before the first
 * @param bytes the size on disk
 * @param freeBytes what is left of that disk
 * @param warnings what a person should know of the disk, of retention and of rewriting
 */
public record LogStatus(
        long firstOffset,
        long nextOffset,
        @Nullable String position,
        long bytes,
        long freeBytes,
        List<String> warnings) {}
