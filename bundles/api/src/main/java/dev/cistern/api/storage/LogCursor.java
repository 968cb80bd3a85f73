package dev.cistern.api.storage;

import dev.cistern.api.model.LogRecord;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** Reads a log in order. A cursor holds no file or lock between calls, so it needs no closing. Not thread-safe. */
@ProviderType
public interface LogCursor {
    /**
     * Returns the next record, which is valid until the next call; null at the end of the log. Never waits for records.
     *
     * @throws OffsetOutOfRangeException if retention has removed the cursor's offset
     */
    @Nullable
    LogRecord next();

    /** Returns the offset from which {@link #next()} will read. */
    long nextOffset();

    /** Blocks until a record is available, and returns false if the timeout elapses first. */
    boolean await(Duration timeout) throws InterruptedException;
}
