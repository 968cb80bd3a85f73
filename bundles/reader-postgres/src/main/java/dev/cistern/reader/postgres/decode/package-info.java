/** Decodes pgoutput's tuples straight into Cistern's binary rows. */
@NullMarked
package dev.cistern.reader.postgres.decode;

import org.jspecify.annotations.NullMarked;
