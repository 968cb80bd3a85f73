/** Decodes binlog events into records. */
@NullMarked
package dev.cistern.reader.mysql.decode;

import org.jspecify.annotations.NullMarked;
