/** Converts committed row changes to Cistern's records. */
@NullMarked
package dev.cistern.reader.oracle.decode;

import org.jspecify.annotations.NullMarked;
