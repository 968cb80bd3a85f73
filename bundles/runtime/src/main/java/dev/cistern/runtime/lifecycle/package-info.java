/** What stores and sinks share: the services that are present, run states and retries. */
@NullMarked
package dev.cistern.runtime.lifecycle;

import org.jspecify.annotations.NullMarked;
