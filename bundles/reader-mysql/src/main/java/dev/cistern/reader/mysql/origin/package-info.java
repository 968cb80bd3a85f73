/** The two places that a binlog comes from: a server, or a folder of files. */
@NullMarked
package dev.cistern.reader.mysql.origin;

import org.jspecify.annotations.NullMarked;
