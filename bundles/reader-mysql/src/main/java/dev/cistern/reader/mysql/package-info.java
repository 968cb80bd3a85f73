/** Reads a MySQL server's binlog: where to start, and what each event means for the store. */
@NullMarked
package dev.cistern.reader.mysql;

import org.jspecify.annotations.NullMarked;
