/** MySQL's TLS options and JDBC driver. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.mysql.connection;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
