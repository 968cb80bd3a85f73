/** Reusable byte buffers, which let the per-row path run without allocating for each value. */
@Export
@Version("1.1.0")
@NullMarked
package dev.cistern.api.bytes;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
