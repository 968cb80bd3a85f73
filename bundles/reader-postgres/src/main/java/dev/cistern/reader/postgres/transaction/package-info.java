/** Assembles the entries of PostgreSQL's log into committed transactions. */
@NullMarked
package dev.cistern.reader.postgres.transaction;

import org.jspecify.annotations.NullMarked;
