/** Serves a log to consumers. */
@NullMarked
package dev.cistern.runtime.read;

import org.jspecify.annotations.NullMarked;
