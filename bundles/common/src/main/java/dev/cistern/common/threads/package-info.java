/** Starts and stops threads so that none outlives its bundle. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.common.threads;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
