/** Connects to Oracle, reads the database's properties, and translates its errors. */
@NullMarked
package dev.cistern.reader.oracle.connection;

import org.jspecify.annotations.NullMarked;
