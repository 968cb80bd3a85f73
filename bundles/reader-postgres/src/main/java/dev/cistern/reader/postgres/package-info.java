/** The PostgreSQL reader: its provider, its prerequisite checks, and the main loop of a connection attempt. */
@NullMarked
package dev.cistern.reader.postgres;

import org.jspecify.annotations.NullMarked;
