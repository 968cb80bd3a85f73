/**
 * Copies existing rows into a log while capture goes on. A chunk of rows is read, capture is awaited past all that the read
 * can have seen, and the changes that it may have missed are applied to it. So each {@code read} is the row as it is at its
 * place in the log.
 */
@NullMarked
package dev.cistern.runtime.snapshot;

import org.jspecify.annotations.NullMarked;
