/**
 * A reader's part in snapshots: reading tables, and telling how each read relates to the source's log. The runtime
 * schedules the reads, and reconciles their rows with concurrent changes. It calls these interfaces on the store's
 * <em>snapshot thread</em> while the capture thread keeps running, unless a method says otherwise.
 */
@Export
@Version("1.1.0")
@NullMarked
package dev.cistern.api.snapshot;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
