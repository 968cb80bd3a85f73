/** Connects the runtime to OSGi, and publishes the administration service that HTTP and the shell use. */
@NullMarked
package dev.cistern.runtime;

import org.jspecify.annotations.NullMarked;
