/** Positions in a binlog: their stored form, how the reader tracks them, and how they are found. */
@NullMarked
package dev.cistern.reader.mysql.position;

import org.jspecify.annotations.NullMarked;
