/** Buffers interleaved, partly undone work until it commits. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.api.transaction;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
