/** Converts text in MySQL's character sets to UTF-8. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.mysql.charset;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
