/** Backs up a running installation. */
@NullMarked
package dev.cistern.runtime.backup;

import org.jspecify.annotations.NullMarked;
