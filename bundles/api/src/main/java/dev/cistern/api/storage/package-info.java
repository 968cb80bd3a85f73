/** The durable log. Any thread may use it, and an interrupt does it no harm. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.api.storage;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
