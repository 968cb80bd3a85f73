package dev.cistern.reader.oceanbase.connection;

import dev.cistern.reader.oceanbase.decode.LogMessageIterator;
import java.time.Duration;

/** One subscription to a tenant's log. One thread reads from it. Any thread may close it, which ends a blocked read. */
public interface MessageStream extends AutoCloseable {
    static MessageStream of(OceanBaseEndpoint endpoint) {
        return endpoint.library().isPresent() ? new LibraryProcess(endpoint) : new ProxyConnection(endpoint);
    }

    /**
     * Subscribes to the transactions that commit from a time on, or from now on for 0. Returns what serves them, such as "oblogproxy 2.0.1".
     *
     * @param firstMessageTimeout how long to wait for the first message, which takes minutes with many tables
     */
    String open(long fromMicros, Duration firstMessageTimeout);

    /** Waits for the next messages. */
    LogMessageIterator next();

    @Override
    void close();
}
