/** The grammar of logged statements: what each does, to which tables, and to their columns. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.binlog.sql;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
