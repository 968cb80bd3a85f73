package dev.cistern.api.reader;

import dev.cistern.api.model.Position;
import dev.cistern.api.snapshot.TableReader;
import org.osgi.annotation.versioning.ConsumerType;

/** Reads a source's log for one connection attempt. The runtime creates a new reader for each attempt. */
@ConsumerType
public interface SourceReader {
    /**
     * Connects, and reads until {@link #abort()} is called or a failure occurs. The runtime calls it once, on the
     * capture thread. The method must release all of its resources before it ends. Returning without an abort means
     * that the source will never have more changes.
     *
     * @throws CisternException of kind {@code TRANSIENT} to have the runtime retry with a new reader, or of any other
     *     kind to fail the store
     */
    void run();

    /**
     * Makes {@link #run()} end promptly, typically by closing its sockets. Another thread calls it, possibly before
     * {@code run} has begun or after it has ended.
     */
    void abort();

    /**
     * Reports that everything up to a position that this reader passed to {@link Capture} is synced, so the source may
     * discard its log up to there. Only the last position of each group commit is reported. The log's commit thread
     * calls this method, so it must not block.
     */
    default void durable(Position position) {}

    /**
     * Creates a connection for snapshots. The runtime calls it only if the provider
     * {@linkplain ReaderProvider#hasSnapshots has snapshots}, after {@link Capture#started}, and from threads other
     * than the capture thread.
     */
    default TableReader openTables() {
        throw new UnsupportedOperationException("This reader has no snapshots");
    }
}
