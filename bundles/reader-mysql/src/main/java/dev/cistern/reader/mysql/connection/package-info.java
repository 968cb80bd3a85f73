/** Connects to MySQL and reads its log. */
@NullMarked
package dev.cistern.reader.mysql.connection;

import org.jspecify.annotations.NullMarked;
