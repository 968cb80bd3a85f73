package dev.cistern.api.reader;

import dev.cistern.api.model.Position;
import dev.cistern.api.snapshot.TableReader;
import org.osgi.annotation.versioning.ConsumerType;

/** One attempt to read a source's log. */
@ConsumerType
public interface SourceReader {
    /**
     * Connects and reads until aborted. It frees all that it holds before it ends. Returning by itself means that the
     * source has nothing more, ever.
     *
     * @throws CisternException of kind {@code TRANSIENT} to be tried again, of any other to fail the store
     */
    void run();

    /** Makes {@link #run()} end soon, by closing its sockets. Called from another thread, maybe before it runs. */
    void abort();

    /**
     * Reports that all up to a position that this reader gave is synced, so the source may free its log that far.
     * Called from another thread, and must not block.
     */
    default void durable(Position position) {}

    /** For a provider that {@linkplain ReaderProvider#hasSnapshots has snapshots}. Called from other threads, once it has started. */
    default TableReader openTables() {
        throw new UnsupportedOperationException("This reader has no snapshots");
    }
}
