/** The catalogue and the SQL for undoing changes in MySQL and MariaDB. */
@NullMarked
package dev.cistern.reader.mysql.undo;

import org.jspecify.annotations.NullMarked;
