/** Follows the bounds of range partitions, so that the rows of a dropped partition are known without a read of its table. */
@NullMarked
package dev.cistern.reader.mysql.partition;

import org.jspecify.annotations.NullMarked;
