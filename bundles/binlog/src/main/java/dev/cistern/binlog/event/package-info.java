/** Splits a binlog into events, verifies their checksums, and parses query events and compressed transactions. */
@Export
@Version("2.0.0")
@NullMarked
package dev.cistern.binlog.event;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
