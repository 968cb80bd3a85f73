package dev.cistern.api.admin;

import dev.cistern.api.bytes.ByteWriter;
import java.time.Duration;
import org.osgi.annotation.versioning.ProviderType;

/** The answer to a {@link ReadRequest}, as rendered lines. One thread uses it. */
@ProviderType
public interface RecordStream extends AutoCloseable {
    String logId();

    /** Between two lines, where a later request should start in order to miss and repeat nothing. */
    long nextOffset();

    /**
     * Appends the next batch of lines, which may be empty. If it throws, what it appended still counts. The line of a
     * large record comes in several batches, which are not empty and end between characters.
     *
     * @param patience how long it waits for a new record, or for its turn at a large one
     * @return false if the answer is complete with this batch
     */
    boolean read(ByteWriter lines, Duration patience) throws InterruptedException;

    /** Frees what is left of a large record. */
    @Override
    void close();
}
