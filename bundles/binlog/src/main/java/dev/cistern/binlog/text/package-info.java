/** MySQL's character sets. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.binlog.text;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
