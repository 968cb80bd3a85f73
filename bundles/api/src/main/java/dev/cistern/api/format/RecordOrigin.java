package dev.cistern.api.format;

import java.util.function.Supplier;

/**
 * Where records come from, for the formats that say so.
 *
 * @param name what consumers know the source by: the store's name, or a sink's {@code topic.prefix}
 * @param reader names the reader that wrote the log; ask only once there is a record
 */
public record RecordOrigin(String name, Supplier<String> reader) {}
