/** The engine that the benchmark compares Cistern with. */
@NullMarked
package dev.cistern.peer;

import org.jspecify.annotations.NullMarked;
