/** Decodes the entries of Oracle's log into records. */
@NullMarked
package dev.cistern.reader.oracle.decode;

import org.jspecify.annotations.NullMarked;
