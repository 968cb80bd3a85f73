/** Writes and formats the inspector's results, notes and progress. */
@NullMarked
package dev.cistern.inspector.output;

import org.jspecify.annotations.NullMarked;
