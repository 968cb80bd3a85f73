/** What a reader tells the runtime so that it can print SQL that undoes changes in the source. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.api.undo;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
