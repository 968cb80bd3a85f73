/**
 * Reads a table's existing rows into the log while capture continues. The worker reads a chunk of rows, waits until
 * capture has passed everything that the read can have seen, and applies the changes that the read may have missed. So
 * each {@code read} record shows the row as it is at that record's position in the log.
 */
@NullMarked
package dev.cistern.runtime.snapshot;

import org.jspecify.annotations.NullMarked;
