/** Reads existing rows, and tells which transactions of the binlog a read has seen. */
@NullMarked
package dev.cistern.reader.mysql.snapshot;

import org.jspecify.annotations.NullMarked;
