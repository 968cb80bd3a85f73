/** Creates the target's tables, keeps their definitions in step with the source, and stores the sink's position. */
@NullMarked
package dev.cistern.sink.jdbc.tables;

import org.jspecify.annotations.NullMarked;
