/** The GTIDs and GTID positions of MySQL and MariaDB. */
@Export
@Version("2.0.0")
@NullMarked
package dev.cistern.binlog.gtid;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
