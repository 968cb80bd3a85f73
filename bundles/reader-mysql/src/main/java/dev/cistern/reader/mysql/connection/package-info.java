/** The sources of a binlog: a live server, or a folder of files. */
@NullMarked
package dev.cistern.reader.mysql.connection;

import org.jspecify.annotations.NullMarked;
