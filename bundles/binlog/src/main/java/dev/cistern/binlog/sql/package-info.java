/** Finds out what a logged statement does and to which tables. It reads the heads of statements, not column definitions. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.binlog.sql;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
