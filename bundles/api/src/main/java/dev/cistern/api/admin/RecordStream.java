package dev.cistern.api.admin;

import dev.cistern.api.bytes.ByteWriter;
import java.time.Duration;
import org.osgi.annotation.versioning.ProviderType;

/** The response to a {@link ReadRequest}, as rendered lines. Not thread-safe. */
@ProviderType
public interface RecordStream extends AutoCloseable {
    /** Returns the id of the log that the offsets belong to. */
    String logId();

    /**
     * Returns the offset at which a later request must start in order to miss and repeat nothing. The value is valid
     * only when the output so far ends with a complete line.
     */
    long nextOffset();

    /**
     * Appends the next batch of lines, which may be empty. If the call throws, the lines that it has appended are still
     * valid. The line of a large record is split over several batches, each of which is non-empty and ends on a
     * character boundary.
     *
     * @param timeout how long to wait for a new record, or for permission to load a large record
     * @return false if this batch completes the response
     */
    boolean read(ByteWriter lines, Duration timeout) throws InterruptedException;

    /** Frees the unsent remainder of a large record. */
    @Override
    void close();
}
