/** Parses the statements that MySQL logs: what each does, to which tables, and to which columns. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.mysql.sql;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
