/** The store's position in OceanBase's log, and the ids by which duplicate transactions are dropped. */
@NullMarked
package dev.cistern.reader.oceanbase.position;

import org.jspecify.annotations.NullMarked;
