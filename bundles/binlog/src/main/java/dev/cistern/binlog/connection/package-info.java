/** Connects to a server, to run queries and to read its binlog as a replica does. */
@Export
@Version("2.0.0")
@NullMarked
package dev.cistern.binlog.connection;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
