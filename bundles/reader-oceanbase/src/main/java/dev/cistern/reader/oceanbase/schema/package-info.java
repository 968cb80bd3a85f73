/** The definitions of OceanBase tables at the position being read. */
@NullMarked
package dev.cistern.reader.oceanbase.schema;

import org.jspecify.annotations.NullMarked;
