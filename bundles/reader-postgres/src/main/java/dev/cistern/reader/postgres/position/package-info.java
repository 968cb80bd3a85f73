/** Positions and timelines in PostgreSQL's WAL. */
@NullMarked
package dev.cistern.reader.postgres.position;

import org.jspecify.annotations.NullMarked;
