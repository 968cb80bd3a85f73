/** The definitions of PostgreSQL tables at the position being read. */
@NullMarked
package dev.cistern.reader.postgres.schema;

import org.jspecify.annotations.NullMarked;
