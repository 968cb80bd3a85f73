/** Assembles pgoutput's messages into committed transactions. */
@NullMarked
package dev.cistern.reader.postgres.transaction;

import org.jspecify.annotations.NullMarked;
