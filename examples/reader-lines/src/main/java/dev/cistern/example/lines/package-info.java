/**
 * An example reader, explained in docs/internals/readers.md. Each line of a growing text file becomes an inserted row.
 */
@NullMarked
package dev.cistern.example.lines;

import org.jspecify.annotations.NullMarked;
