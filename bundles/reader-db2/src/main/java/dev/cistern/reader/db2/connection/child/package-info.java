/** The child process, which alone loads IBM's library. It needs only the JDK and JNA. */
@NullMarked
package dev.cistern.reader.db2.connection.child;

import org.jspecify.annotations.NullMarked;
