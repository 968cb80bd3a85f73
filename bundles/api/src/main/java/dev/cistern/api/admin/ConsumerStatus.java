package dev.cistern.api.admin;

import org.jspecify.annotations.Nullable;

/**
 * How far a consumer has come.
 *
 * @param offset the next that it wants
 * @param lag how many records follow that
 * @param lagMillis how long ago the first of them committed; null if that is not known
 * @param overtaken whether retention has removed records that it had not read
 */
public record ConsumerStatus(
        String id, long offset, long lag, @Nullable Long lagMillis, boolean overtaken) {}
