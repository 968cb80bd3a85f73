/** Finds the definition that a table had when a row was written, or refuses. */
@NullMarked
package dev.cistern.reader.mysql.schema;

import org.jspecify.annotations.NullMarked;
