/** The life cycle that stores and sinks share: applying settings files, locking by name, run states and retries. */
@NullMarked
package dev.cistern.runtime.lifecycle;

import org.jspecify.annotations.NullMarked;
