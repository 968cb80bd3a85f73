/** The connection to a target, and the translation of its errors. */
@NullMarked
package dev.cistern.sink.jdbc.connection;

import org.jspecify.annotations.NullMarked;
