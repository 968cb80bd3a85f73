/** Keeps the store's publications in step with its filter, and detects missed changes. */
@NullMarked
package dev.cistern.reader.postgres.schema.publication;

import org.jspecify.annotations.NullMarked;
