/** Parses SQL_REDO, without knowledge of any table. */
@NullMarked
package dev.cistern.reader.oracle.decode.redo;

import org.jspecify.annotations.NullMarked;
