/** The {@code cdc:*} commands: a thin face on the administration service. */
@NullMarked
package dev.cistern.shell;

import org.jspecify.annotations.NullMarked;
