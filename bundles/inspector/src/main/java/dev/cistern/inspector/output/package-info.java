/** Where the inspector's results, notes and progress go, and how they are spelt. */
@NullMarked
package dev.cistern.inspector.output;

import org.jspecify.annotations.NullMarked;
