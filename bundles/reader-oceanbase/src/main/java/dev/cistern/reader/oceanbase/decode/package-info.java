/** Decodes the entries of OceanBase's log into records. */
@NullMarked
package dev.cistern.reader.oceanbase.decode;

import org.jspecify.annotations.NullMarked;
