/** Decodes the entries of MySQL's log into records. */
@NullMarked
package dev.cistern.reader.mysql.decode;

import org.jspecify.annotations.NullMarked;
