/** What stores and sinks share: the services that are present, states, and trying again. */
@NullMarked
package dev.cistern.runtime.supervise;

import org.jspecify.annotations.NullMarked;
