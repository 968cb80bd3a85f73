/** The {@code cdc:*} commands. They parse arguments, call the administration service, and print the result. */
@NullMarked
package dev.cistern.shell;

import org.jspecify.annotations.NullMarked;
