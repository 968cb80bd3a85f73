/** SQL literals that store a value again, for the inspector and for undo. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.binlog.literal;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
