/** The exceptions that cross bundles. Each states a cause and a remedy. */
@Export
@Version("1.1.0")
@NullMarked
package dev.cistern.api;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
