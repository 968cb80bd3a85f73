/** What the runtime asks of Karaf: which readers there are, and to install them. */
@NullMarked
package dev.cistern.runtime.karaf;

import org.jspecify.annotations.NullMarked;
