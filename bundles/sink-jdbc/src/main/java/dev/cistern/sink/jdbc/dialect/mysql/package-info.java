/** MySQL and MariaDB as targets. */
@NullMarked
package dev.cistern.sink.jdbc.dialect.mysql;

import org.jspecify.annotations.NullMarked;
