/** What a sink implements in order to push a store's records elsewhere. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.api.sink;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
