/** Shares the heap among all stores and sinks of one JVM. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.common.memory;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
