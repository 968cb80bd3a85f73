/** Assembles Db2's log records into committed transactions. */
@NullMarked
package dev.cistern.reader.db2.transaction;

import org.jspecify.annotations.NullMarked;
