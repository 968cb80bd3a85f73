/** Connections to PostgreSQL, the replication slot, and the replication protocol. */
@NullMarked
package dev.cistern.reader.postgres.connection;

import org.jspecify.annotations.NullMarked;
