/** What a reader implements, and what the core gives it. A reader holds only what is particular to its source: it has no
 * transaction buffer, spill file, retry loop or filter of its own. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.api.reader;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
