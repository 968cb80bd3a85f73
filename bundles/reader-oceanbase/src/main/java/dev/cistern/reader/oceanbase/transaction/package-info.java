/** Assembles the entries of OceanBase's log into committed transactions. */
@NullMarked
package dev.cistern.reader.oceanbase.transaction;

import org.jspecify.annotations.NullMarked;
