package dev.cistern.api.format;

import dev.cistern.api.model.LogRecord;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ConsumerType;

/** Renders the records of one log as keyed messages. It may cache by schema id. One thread uses it. */
@ConsumerType
@FunctionalInterface
public interface MessageRenderer {
    /** Gives any number of messages for a row, a truncation or DDL, and none for other records. */
    void render(LogRecord record, Consumer<KeyedMessage> out);
}
