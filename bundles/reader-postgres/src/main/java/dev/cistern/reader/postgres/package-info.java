/** Reads PostgreSQL's logical replication stream: where to start, and what each message means for the store. */
@NullMarked
package dev.cistern.reader.postgres;

import org.jspecify.annotations.NullMarked;
