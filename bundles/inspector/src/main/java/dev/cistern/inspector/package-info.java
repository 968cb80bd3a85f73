/** The binlog inspector's commands, and their two entry points: {@code bin/binlog} and Karaf's shell. */
@NullMarked
package dev.cistern.inspector;

import org.jspecify.annotations.NullMarked;
