package dev.cistern.api.storage;

import dev.cistern.api.model.LogRecord;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** Reads a log in order. It holds no file and no lock between calls, so it needs no closing. One thread uses it. */
@ProviderType
public interface LogCursor {
    /**
     * The next record, valid until the next call; null at the end of the log.
     *
     * @throws OffsetOutOfRangeException if retention has overtaken this cursor
     */
    @Nullable
    LogRecord next();

    long nextOffset();

    /** Sleeps until there is a record to read; false if the time ran out first. */
    boolean await(Duration timeout) throws InterruptedException;
}
