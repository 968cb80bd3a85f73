/** Connects to OceanBase's log proxy, and reads its packets. */
@NullMarked
package dev.cistern.reader.oceanbase.connection;

import org.jspecify.annotations.NullMarked;
