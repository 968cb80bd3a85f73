/** Installs readers and sinks through Karaf, and syncs Karaf's own files to disk. */
@NullMarked
package dev.cistern.karaf;

import org.jspecify.annotations.NullMarked;
