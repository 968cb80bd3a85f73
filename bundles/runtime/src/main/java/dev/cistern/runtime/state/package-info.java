/** Typed views of the key-value state that a log commits with its records. */
@NullMarked
package dev.cistern.runtime.state;

import org.jspecify.annotations.NullMarked;
