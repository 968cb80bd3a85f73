/** Turns changes into statements. */
@NullMarked
package dev.cistern.sink.jdbc.rows;

import org.jspecify.annotations.NullMarked;
