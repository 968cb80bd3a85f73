/** Positions in Oracle's redo, and where a store starts. */
@NullMarked
package dev.cistern.reader.oracle.position;

import org.jspecify.annotations.NullMarked;
