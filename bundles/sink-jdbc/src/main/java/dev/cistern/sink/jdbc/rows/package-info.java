/** Decodes row changes, merges them, and writes them to the target. */
@NullMarked
package dev.cistern.sink.jdbc.rows;

import org.jspecify.annotations.NullMarked;
