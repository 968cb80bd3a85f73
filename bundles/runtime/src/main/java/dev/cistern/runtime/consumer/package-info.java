/** Serves a log to consumers, and keeps their offsets. */
@NullMarked
package dev.cistern.runtime.consumer;

import org.jspecify.annotations.NullMarked;
