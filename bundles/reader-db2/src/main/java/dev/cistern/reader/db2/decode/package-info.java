/** Decodes the entries of Db2's log into records. */
@NullMarked
package dev.cistern.reader.db2.decode;

import org.jspecify.annotations.NullMarked;
