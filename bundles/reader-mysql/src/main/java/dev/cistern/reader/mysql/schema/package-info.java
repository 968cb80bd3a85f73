/** Loads table definitions from {@code schema.file} into the schema history. */
@NullMarked
package dev.cistern.reader.mysql.schema;

import org.jspecify.annotations.NullMarked;
