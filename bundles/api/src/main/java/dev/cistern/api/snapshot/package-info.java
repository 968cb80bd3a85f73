/** A reader's part of snapshots: it reads tables, and tells how a read relates to its log. The runtime does the rest. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.api.snapshot;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
