/** Which tables and columns are wanted. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.api.filter;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
