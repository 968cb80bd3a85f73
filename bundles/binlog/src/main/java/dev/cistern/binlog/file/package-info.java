/** Binlog files on disk: plain or gzipped, closed or still growing. */
@Export
@Version("2.0.0")
@NullMarked
package dev.cistern.binlog.file;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
