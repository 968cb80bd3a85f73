/** Runs Flink SQL in a process of its own. */
@NullMarked
package dev.cistern.flink;

import org.jspecify.annotations.NullMarked;
