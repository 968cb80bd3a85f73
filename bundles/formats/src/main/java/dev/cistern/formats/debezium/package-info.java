/** Debezium's envelope and value encodings. */
@NullMarked
package dev.cistern.formats.debezium;

import org.jspecify.annotations.NullMarked;
