/** The connections to the server: the replica's, and an ordinary one for questions. */
@NullMarked
package dev.cistern.reader.mysql.server;

import org.jspecify.annotations.NullMarked;
