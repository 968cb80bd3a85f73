/** Reads Oracle's tables for snapshots. */
@NullMarked
package dev.cistern.reader.oracle.snapshot;

import org.jspecify.annotations.NullMarked;
