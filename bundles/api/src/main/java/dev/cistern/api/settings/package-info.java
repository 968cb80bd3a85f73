/** Typed settings. Each is declared once, with its default, its description and its parser. */
@Export
@Version("1.1.0")
@NullMarked
package dev.cistern.api.settings;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
