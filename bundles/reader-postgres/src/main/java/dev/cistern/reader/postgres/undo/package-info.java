/** The catalogue and the SQL for undoing changes in PostgreSQL. */
@NullMarked
package dev.cistern.reader.postgres.undo;

import org.jspecify.annotations.NullMarked;
