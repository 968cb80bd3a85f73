/** The connection to a target, and all in which PostgreSQL and MySQL differ. */
@NullMarked
package dev.cistern.sink.jdbc.dialect;

import org.jspecify.annotations.NullMarked;
