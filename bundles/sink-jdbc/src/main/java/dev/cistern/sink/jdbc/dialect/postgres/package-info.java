/** PostgreSQL as a target. */
@NullMarked
package dev.cistern.sink.jdbc.dialect.postgres;

import org.jspecify.annotations.NullMarked;
