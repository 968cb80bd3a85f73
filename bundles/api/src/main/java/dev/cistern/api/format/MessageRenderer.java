package dev.cistern.api.format;

import dev.cistern.api.model.LogRecord;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ConsumerType;

/** Renders the records of one log as keyed messages. A renderer may cache by schema id. Only one thread uses it. */
@ConsumerType
@FunctionalInterface
public interface MessageRenderer {
    /** Emits zero or more messages for a row change, a truncation, DDL or a logical message, and none for any other record. */
    void render(LogRecord record, Consumer<KeyedMessage> out);
}
