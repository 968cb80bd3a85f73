/** Makes the target's tables, and keeps their shape in step with the source's. */
@NullMarked
package dev.cistern.sink.jdbc.tables;

import org.jspecify.annotations.NullMarked;
