/** The one administration service behind HTTP and the shell. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.api.admin;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
