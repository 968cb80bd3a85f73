/** Connects to Db2 through JDBC and through IBM's client library, and reads log records. */
@NullMarked
package dev.cistern.reader.db2.connection;

import org.jspecify.annotations.NullMarked;
