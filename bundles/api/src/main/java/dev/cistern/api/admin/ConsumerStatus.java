package dev.cistern.api.admin;

import org.jspecify.annotations.Nullable;

/**
 * A consumer's progress through a log.
 *
 * @param offset the next offset that the consumer will read
 * @param lag the number of unread records
 * @param lagMillis the time since the oldest unread record committed; null if unknown
 * @param overtaken whether retention has removed records that the consumer had not read
 */
public record ConsumerStatus(
        String id, long offset, long lag, @Nullable Long lagMillis, boolean overtaken) {}
