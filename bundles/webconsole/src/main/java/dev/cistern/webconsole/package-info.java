/** Serves the console's files from Karaf's web console. The page itself is in {@code resources/web}. */
@NullMarked
package dev.cistern.webconsole;

import org.jspecify.annotations.NullMarked;
