/** Assembles the entries of Db2's log into committed transactions. */
@NullMarked
package dev.cistern.reader.db2.transaction;

import org.jspecify.annotations.NullMarked;
