/** Table maps and table layouts, and the check that a map matches a layout. */
@Export
@Version("2.0.0")
@NullMarked
package dev.cistern.binlog.table;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
