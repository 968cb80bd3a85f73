/** Connects to PostgreSQL and reads its log. */
@NullMarked
package dev.cistern.reader.postgres.connection;

import org.jspecify.annotations.NullMarked;
