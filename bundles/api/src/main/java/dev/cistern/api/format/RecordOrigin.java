package dev.cistern.api.format;

import java.util.function.Supplier;

/**
 * Describes where records come from, for formats that include this in their output.
 *
 * @param name the source's logical name: the store's name, or a sink's {@code topic.prefix}
 * @param readerName supplies the name of the reader that wrote the log; call it only once the log has a record
 */
public record RecordOrigin(String name, Supplier<String> readerName) {}
