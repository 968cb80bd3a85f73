/** Filters that select the tables and columns to capture or deliver. */
@Export
@Version("2.0.0")
@NullMarked
package dev.cistern.api.filter;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
