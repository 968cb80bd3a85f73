/** A small reader, as docs/readers.md explains it: each line of a growing text file becomes an inserted row. */
@NullMarked
package dev.cistern.example.lines;

import org.jspecify.annotations.NullMarked;
