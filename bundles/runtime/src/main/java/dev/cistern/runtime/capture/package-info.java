/** Runs one connection to a source: joins a reader to the filter, the transaction manager and the log. */
@NullMarked
package dev.cistern.runtime.capture;

import org.jspecify.annotations.NullMarked;
