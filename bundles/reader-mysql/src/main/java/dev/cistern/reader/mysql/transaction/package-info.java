/** Assembles the entries of MySQL's log into committed transactions. */
@NullMarked
package dev.cistern.reader.mysql.transaction;

import org.jspecify.annotations.NullMarked;
