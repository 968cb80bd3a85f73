/** Reusable buffers, so that the hot path allocates nothing per value. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.api.bytes;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
