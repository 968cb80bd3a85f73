/** Output formats, which render records as lines for consumers or as keyed messages for sinks. */
@Export
@Version("2.0.0")
@NullMarked
package dev.cistern.api.format;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
