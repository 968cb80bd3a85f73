package dev.cistern.api.admin;

import dev.cistern.api.filter.FilterRules;
import org.jspecify.annotations.Nullable;

/**
 * A request to read a store's kept rows.
 *
 * @param key as in {@link RecordQuery}; null for all rows
 * @param at an offset or a time at which the rows are wanted; null for now
 * @param format a format's name; null for the native format
 * @param logId the id of the log that the caller's offsets belong to; null to skip that check
 * @param partial whether tables that are not kept are left out, and do not cause a refusal
 */
public record RowsRequest(
        FilterRules tables,
        @Nullable String key,
        @Nullable String at,
        @Nullable String format,
        @Nullable String logId,
        boolean partial) {}
