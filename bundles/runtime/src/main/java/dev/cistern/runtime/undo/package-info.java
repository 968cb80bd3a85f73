/** Prints SQL that undoes chosen changes. It loads them, adds their cascades, finds the rows that were changed again, orders the rest for the foreign keys, and writes guarded statements in the dialect of the source. */
@NullMarked
package dev.cistern.runtime.undo;

import org.jspecify.annotations.NullMarked;
