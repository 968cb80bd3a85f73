/** Turns committed changes into SQL that replays or undoes them. */
@NullMarked
package dev.cistern.inspector.sql;

import org.jspecify.annotations.NullMarked;
