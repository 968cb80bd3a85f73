/** Small files that survive a crash whole. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.api.files;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
