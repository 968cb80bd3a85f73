/** What the log and the catalogue say of a table's columns, and whether the two agree. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.binlog.table;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
