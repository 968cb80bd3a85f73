/** Parses the URLs of sources and targets. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.common.url;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
