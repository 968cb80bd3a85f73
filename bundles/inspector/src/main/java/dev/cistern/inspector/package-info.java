/** The binlog inspector's commands, and its two faces: a program, and the shell. */
@NullMarked
package dev.cistern.inspector;

import org.jspecify.annotations.NullMarked;
