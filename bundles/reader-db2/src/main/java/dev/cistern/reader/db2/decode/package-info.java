/** Decodes Db2's row images into Cistern's records. */
@NullMarked
package dev.cistern.reader.db2.decode;

import org.jspecify.annotations.NullMarked;
