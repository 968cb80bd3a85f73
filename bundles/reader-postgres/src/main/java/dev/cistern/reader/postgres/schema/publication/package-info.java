/** Keeps the store's publications in step with its filter, and notices when rows were missed. */
@NullMarked
package dev.cistern.reader.postgres.schema.publication;

import org.jspecify.annotations.NullMarked;
