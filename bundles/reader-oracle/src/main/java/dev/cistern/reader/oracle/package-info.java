/** The Oracle reader's entry points: its provider service, the connection attempt, and the prerequisite check. */
@NullMarked
package dev.cistern.reader.oracle;

import org.jspecify.annotations.NullMarked;
