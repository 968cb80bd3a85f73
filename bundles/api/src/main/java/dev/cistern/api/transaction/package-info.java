/** Buffers a source's interleaved transactions, and applies their partial rollbacks, until they commit. */
@Export
@Version("1.1.0")
@NullMarked
package dev.cistern.api.transaction;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
