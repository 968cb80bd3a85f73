package dev.cistern.api.snapshot;

import dev.cistern.api.model.TableId;

/**
 * A table that exists.
 *
 * @param identity what stays when it is renamed; empty if the log tells of renames
 */
public record ListedTable(TableId id, String identity, long estimatedRows) {}
