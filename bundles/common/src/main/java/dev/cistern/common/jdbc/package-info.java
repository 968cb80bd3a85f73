/** JDBC sessions that translate SQL errors into failures with a cause and a remedy. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.common.jdbc;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
