/** The definitions of MySQL tables at the position being read. */
@NullMarked
package dev.cistern.reader.mysql.schema;

import org.jspecify.annotations.NullMarked;
