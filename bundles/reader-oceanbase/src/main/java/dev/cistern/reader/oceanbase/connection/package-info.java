/** Connects to OceanBase and reads its log. */
@NullMarked
package dev.cistern.reader.oceanbase.connection;

import org.jspecify.annotations.NullMarked;
