/** Snapshots of a source that is queried over JDBC: reading ranges of a key, and knowing when capture has passed a read. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.support.snapshot;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
