/** Parses the log records that db2ReadLog returns into changes, without knowledge of any table definition. */
@NullMarked
package dev.cistern.reader.db2.log;

import org.jspecify.annotations.NullMarked;
