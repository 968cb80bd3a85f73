/** Removes and rewrites old segments, and warns before space runs out. */
@NullMarked
package dev.cistern.storage.mvstore.retention;

import org.jspecify.annotations.NullMarked;
