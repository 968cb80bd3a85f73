/** Positions in PostgreSQL's log, and where a store starts. */
@NullMarked
package dev.cistern.reader.postgres.position;

import org.jspecify.annotations.NullMarked;
