package dev.cistern.api.format;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.LogRecord;
import org.osgi.annotation.versioning.ConsumerType;

/** Renders the records of one log as lines. A renderer may cache by schema id. Only one thread uses it. */
@ConsumerType
@FunctionalInterface
public interface RecordRenderer {
    /** Appends zero or more lines of UTF-8 for a record, each ending in a line feed. */
    void render(LogRecord record, ByteWriter out);
}
