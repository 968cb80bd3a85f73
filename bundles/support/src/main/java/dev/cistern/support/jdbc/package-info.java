/** JDBC access to a source, with drivers that are loaded from plain jar files and not installed as bundles. */
@Export
@Version("2.0.0")
@NullMarked
package dev.cistern.support.jdbc;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
