/** Wires the services, and offers the stores to HTTP and the shell. */
@NullMarked
package dev.cistern.runtime;

import org.jspecify.annotations.NullMarked;
