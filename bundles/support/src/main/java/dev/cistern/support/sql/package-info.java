/** Tokenizes standard SQL, as far as readers need that to follow DDL. */
@Export
@Version("2.0.0")
@NullMarked
package dev.cistern.support.sql;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
