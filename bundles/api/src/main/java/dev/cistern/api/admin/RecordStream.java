package dev.cistern.api.admin;

import dev.cistern.api.bytes.ByteWriter;
import java.time.Duration;
import org.osgi.annotation.versioning.ProviderType;

/** The answer to a {@link ReadRequest}, as rendered lines. It needs no closing. One thread uses it. */
@ProviderType
public interface RecordStream {
    String logId();

    /** Where a later request should start in order to miss and repeat nothing. */
    long nextOffset();

    /**
     * Appends the next batch of lines, which may be empty. If it throws, the whole lines that it appended still count.
     *
     * @param patience how long a following stream waits for a record
     * @return false if the answer is complete with this batch
     */
    boolean read(ByteWriter lines, Duration patience) throws InterruptedException;
}
