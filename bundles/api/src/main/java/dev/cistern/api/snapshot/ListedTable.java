package dev.cistern.api.snapshot;

import dev.cistern.api.model.TableId;

/**
 * A table that currently exists in the source.
 *
 * @param identity an id that survives renames, such as an OID; empty if the source's log reports renames
 */
public record ListedTable(TableId id, String identity, long estimatedRows) {}
