package dev.cistern.api.storage;

import dev.cistern.api.CisternException;
import java.time.Instant;
import java.util.SortedMap;
import org.osgi.annotation.versioning.ProviderType;

/**
 * An open log. It shows only whole transactions that are synced to disk. Their offsets have no holes, except before a
 * {@code gap} that a {@linkplain LogStorage#repair repair} has stored.
 */
@ProviderType
public interface ChangeLog extends AutoCloseable {
    /** Never the same for two logs. */
    String id();

    LogStatus status();

    void configure(LogOptions options);

    /** Opens the one writer. */
    LogWriter openWriter(LogWriter.Listener listener);

    /**
     * A cursor at an offset.
     *
     * @throws OffsetOutOfRangeException if the offset is removed or past the end
     */
    LogCursor read(long offset);

    /** The offset of the first retained transaction that committed at or after a time, or the end if none did. */
    long offsetAt(Instant time);

    /** The stored keys of the writer's state that start with a prefix. They may be ahead of the visible end by one commit. */
    SortedMap<String, byte[]> state(String prefix);

    /**
     * Reads all that is visible back from the files.
     *
     * @throws CisternException that names the first damaged file
     */
    VerificationResult verify();

    /** The next offset that each known consumer wants. */
    SortedMap<String, Long> consumers();

    /**
     * Stores a consumer's offset durably.
     *
     * @throws OffsetOutOfRangeException if the offset is removed or past the end
     */
    void putConsumer(String id, long offset);

    /** Forgets a consumer; false if it was not known. */
    boolean removeConsumer(String id);

    /** Closes the writer and the files. Cursors then fail. */
    @Override
    void close();
}
