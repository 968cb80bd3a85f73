/** The life cycle of stores: their logs, the start and stop of their capture, repair and deletion. */
@NullMarked
package dev.cistern.runtime.store;

import org.jspecify.annotations.NullMarked;
