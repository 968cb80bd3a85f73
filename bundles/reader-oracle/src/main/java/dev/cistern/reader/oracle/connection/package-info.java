/** Connects to Oracle and reads its log. */
@NullMarked
package dev.cistern.reader.oracle.connection;

import org.jspecify.annotations.NullMarked;
