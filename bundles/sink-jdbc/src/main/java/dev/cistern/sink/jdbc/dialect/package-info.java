/** The interface to all SQL that differs between targets, and the model of a target's tables and values. */
@NullMarked
package dev.cistern.sink.jdbc.dialect;

import org.jspecify.annotations.NullMarked;
