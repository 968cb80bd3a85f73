/** Writes logged values as SQL literals that store the same bytes again. */
@NullMarked
package dev.cistern.inspector.literal;

import org.jspecify.annotations.NullMarked;
