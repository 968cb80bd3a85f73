/** Positions in Oracle's log, and where a store starts. */
@NullMarked
package dev.cistern.reader.oracle.position;

import org.jspecify.annotations.NullMarked;
