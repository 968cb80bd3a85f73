/** The OSGi services and plugins that are available to stores and sinks, and the errors for those that are missing. */
@NullMarked
package dev.cistern.runtime.services;

import org.jspecify.annotations.NullMarked;
