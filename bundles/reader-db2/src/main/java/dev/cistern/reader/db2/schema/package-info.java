/** Tracks each table's definition at the log position that is being read. */
@NullMarked
package dev.cistern.reader.db2.schema;

import org.jspecify.annotations.NullMarked;
