/** The connection to a target, and what its errors mean. */
@NullMarked
package dev.cistern.sink.jdbc.connection;

import org.jspecify.annotations.NullMarked;
