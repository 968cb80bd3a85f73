/** Makes the server send the wanted tables without breaking the application, and notices when rows were missed. */
@NullMarked
package dev.cistern.reader.postgres.publication;

import org.jspecify.annotations.NullMarked;
