/** Keeps a copy of a store's tables in PostgreSQL or MySQL. */
@NullMarked
package dev.cistern.sink.jdbc;

import org.jspecify.annotations.NullMarked;
