package dev.cistern.runtime.capture;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Notices that another host of a store's URL has become the primary. The connection to the former primary can stay open
 * and idle, so that the reader would not notice. One thread calls {@link #run} periodically.
 */
final class PrimaryMonitor implements Runnable {
    static final Duration INTERVAL = Duration.ofSeconds(5);

    private final ReaderProvider reader;
    private final Source current;
    private final Consumer<CisternException> reconnect;
    private long currentRank;

    /** The server that outranked the current one in the last run. One run is no proof, as the servers are asked in turn. */
    private @Nullable Source candidate;

    PrimaryMonitor(ReaderProvider reader, Primary primary, Consumer<CisternException> reconnect) {
        this.reader = reader;
        this.reconnect = reconnect;
        current = primary.source();
        currentRank = primary.rank();
    }

    @Override
    public void run() {
        Source previous = candidate;
        candidate = null;
        List<Source> servers = current.eachServer();
        Primary other;
        try {
            other = Primary.among(reader, servers.subList(1, servers.size()));
        } catch (CisternException noOtherPrimary) {
            return;
        }
        try {
            currentRank = reader.primaryRank(current);
        } catch (CisternException unreachable) {
            // The last known rank stands, so that a server that is briefly busy does not lose to a former primary.
        }
        if (other.rank() > currentRank) {
            candidate = other.source();
            if (candidate.equals(previous)) {
                reconnect.accept(
                        CisternException.retry(candidate + " has become the primary", "Cistern reconnects to it"));
            }
        }
    }
}
