/** Where a store stands in a binlog, and how such places are found. */
@NullMarked
package dev.cistern.reader.mysql.position;

import org.jspecify.annotations.NullMarked;
