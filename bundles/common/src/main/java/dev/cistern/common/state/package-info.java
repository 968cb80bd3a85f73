/** Reader state that is held in memory only. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.common.state;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
