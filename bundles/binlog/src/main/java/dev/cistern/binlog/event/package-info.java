/** Splits a binlog into checked events, and reads the bodies of those that frame transactions and rows. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.binlog.event;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
