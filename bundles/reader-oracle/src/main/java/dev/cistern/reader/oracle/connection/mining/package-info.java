/** Pulls rows from LogMiner: several files at once, and the threads of a cluster in one order. */
@NullMarked
package dev.cistern.reader.oracle.connection.mining;

import org.jspecify.annotations.NullMarked;
