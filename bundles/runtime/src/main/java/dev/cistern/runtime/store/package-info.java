/** The life of stores, and apart from it the life of their capture. */
@NullMarked
package dev.cistern.runtime.store;

import org.jspecify.annotations.NullMarked;
