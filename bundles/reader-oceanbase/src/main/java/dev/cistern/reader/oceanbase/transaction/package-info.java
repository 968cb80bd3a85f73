/** Assembles the log proxy's messages into committed transactions. */
@NullMarked
package dev.cistern.reader.oceanbase.transaction;

import org.jspecify.annotations.NullMarked;
