/** Lists folders, and replaces small files so that a crash leaves the old contents or the new. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.common.files;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
