/** Iterates over a binlog, from a server or from files, and groups its events into transactions. */
@Export
@Version("2.0.0")
@NullMarked
package dev.cistern.binlog.cursor;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
