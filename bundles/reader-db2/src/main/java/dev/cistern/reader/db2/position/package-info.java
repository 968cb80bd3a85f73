/** Positions in Db2's log, and where a store starts. */
@NullMarked
package dev.cistern.reader.db2.position;

import org.jspecify.annotations.NullMarked;
