package dev.cistern.reader.postgres.schema;

import dev.cistern.api.model.TableId;

/** A table under the name that it had when the catalogue was read. */
public record NamedOid(long oid, TableId id) {}
