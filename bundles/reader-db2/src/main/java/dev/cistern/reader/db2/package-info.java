/** The Db2 reader's entry points: its provider service, the connection attempt, and the prerequisite check. */
@NullMarked
package dev.cistern.reader.db2;

import org.jspecify.annotations.NullMarked;
