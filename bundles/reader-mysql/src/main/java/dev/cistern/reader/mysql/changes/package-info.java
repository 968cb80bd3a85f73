/** Turns events into transactions of records. */
@NullMarked
package dev.cistern.reader.mysql.changes;

import org.jspecify.annotations.NullMarked;
