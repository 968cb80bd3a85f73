/** Walks through the part of some binlog files that was asked for. */
@NullMarked
package dev.cistern.inspector.walk;

import org.jspecify.annotations.NullMarked;
