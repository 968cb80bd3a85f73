/** Records that Cistern itself adds to a log. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.common.records;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
