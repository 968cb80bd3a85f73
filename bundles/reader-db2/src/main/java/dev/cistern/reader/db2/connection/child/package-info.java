/** The child process, which is the only code that loads IBM's client library. It needs only the JDK and JNA. */
@NullMarked
package dev.cistern.reader.db2.connection.child;

import org.jspecify.annotations.NullMarked;
