/** Tracks each table's definition at the log position that is being read. */
@NullMarked
package dev.cistern.reader.oracle.schema;

import org.jspecify.annotations.NullMarked;
