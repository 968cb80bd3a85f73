/** Assembles binlog events into committed transactions. */
@NullMarked
package dev.cistern.reader.mysql.transaction;

import org.jspecify.annotations.NullMarked;
