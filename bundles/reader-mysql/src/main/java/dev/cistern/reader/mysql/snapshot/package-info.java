/** Reads tables for snapshots, and determines which binlog transactions were visible to a read. */
@NullMarked
package dev.cistern.reader.mysql.snapshot;

import org.jspecify.annotations.NullMarked;
