/** Writes JSON strings from UTF-8 bytes without decoding them. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.common.json;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
