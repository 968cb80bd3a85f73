package dev.cistern.api.format;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.LogRecord;
import org.osgi.annotation.versioning.ConsumerType;

/** Renders the records of one log. It may cache by schema id. One thread uses it. */
@ConsumerType
@FunctionalInterface
public interface RecordRenderer {
    /** Appends any number of lines of UTF-8, each with its line feed. */
    void render(LogRecord record, ByteWriter out);
}
