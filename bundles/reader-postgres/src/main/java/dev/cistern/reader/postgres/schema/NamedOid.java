package dev.cistern.reader.postgres.schema;

import dev.cistern.api.model.TableId;

/** A table's oid, and the name that the table had when the catalogue was read. */
public record NamedOid(long oid, TableId id) {}
