/** The parts of capture that are the same for several readers: stored formats, table events, pauses and messages. */
@Export
@Version("1.1.0")
@NullMarked
package dev.cistern.support.capture;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
