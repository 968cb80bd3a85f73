/** How all stores and sinks of one JVM share its heap. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.api.memory;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
