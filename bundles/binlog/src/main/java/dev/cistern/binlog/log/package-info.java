/** Walks through a binlog, from a server or from files, and tells which transaction each event belongs to. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.binlog.log;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
