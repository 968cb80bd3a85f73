/** Tracks DDL to find the definition that a table had when a row was written. */
@Export
@Version("2.0.0")
@NullMarked
package dev.cistern.binlog.schema;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
