/** Connects to Db2 and reads its log. */
@NullMarked
package dev.cistern.reader.db2.connection;

import org.jspecify.annotations.NullMarked;
