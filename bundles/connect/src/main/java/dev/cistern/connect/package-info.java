/** A Kafka Connect source connector, whose records are those of Debezium's connectors. */
@NullMarked
package dev.cistern.connect;

import org.jspecify.annotations.NullMarked;
