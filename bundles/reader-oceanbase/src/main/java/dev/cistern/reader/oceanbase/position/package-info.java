/** Positions in OceanBase's log, and where a store starts. */
@NullMarked
package dev.cistern.reader.oceanbase.position;

import org.jspecify.annotations.NullMarked;
