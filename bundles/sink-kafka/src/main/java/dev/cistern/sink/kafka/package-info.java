/** Delivers a store's changes to Kafka, exactly once. */
@NullMarked
package dev.cistern.sink.kafka;

import org.jspecify.annotations.NullMarked;
