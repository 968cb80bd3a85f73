/** Reads a tenant's tables for snapshots. */
@NullMarked
package dev.cistern.reader.oceanbase.snapshot;

import org.jspecify.annotations.NullMarked;
