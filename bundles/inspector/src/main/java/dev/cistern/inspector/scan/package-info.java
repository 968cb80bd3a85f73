/** Reads the requested range of some binlog files, and passes its events to a report. */
@NullMarked
package dev.cistern.inspector.scan;

import org.jspecify.annotations.NullMarked;
