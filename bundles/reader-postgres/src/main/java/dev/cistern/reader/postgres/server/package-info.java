/** The connections to the server, and the store's slot in it. */
@NullMarked
package dev.cistern.reader.postgres.server;

import org.jspecify.annotations.NullMarked;
