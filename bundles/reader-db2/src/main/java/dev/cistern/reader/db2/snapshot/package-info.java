/** Reads Db2's tables for snapshots. */
@NullMarked
package dev.cistern.reader.db2.snapshot;

import org.jspecify.annotations.NullMarked;
