/** Reads existing rows, and tells which transactions of the stream a read has seen. */
@NullMarked
package dev.cistern.reader.postgres.snapshot;

import org.jspecify.annotations.NullMarked;
