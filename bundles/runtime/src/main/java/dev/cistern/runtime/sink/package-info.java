/** Creates sinks from their settings, and feeds each from its store's log. */
@NullMarked
package dev.cistern.runtime.sink;

import org.jspecify.annotations.NullMarked;
