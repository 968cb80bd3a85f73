/** Decodes row events straight into Cistern's binary rows. */
@Export
@Version("2.0.0")
@NullMarked
package dev.cistern.binlog.row;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
