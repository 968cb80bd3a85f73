/** Reads rows from LogMiner. Mines several logs in parallel, and merges the redo threads of a RAC into one stream. */
@NullMarked
package dev.cistern.reader.oracle.connection.mining;

import org.jspecify.annotations.NullMarked;
