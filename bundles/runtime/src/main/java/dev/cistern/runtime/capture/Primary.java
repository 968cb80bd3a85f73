package dev.cistern.runtime.capture;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import java.util.ArrayList;
import java.util.List;

/**
 * The server that a store reads, among the hosts of its URL.
 *
 * @param source the store's source, with that server as its first host
 * @param rank as {@link ReaderProvider#primaryRank} returned it
 */
public record Primary(Source source, long rank) {
    /** Asks each host in turn, unless there is only one. Of equal ranks, the first in the URL wins. */
    public static Primary find(ReaderProvider reader, Source source) {
        return source.otherServers().isEmpty() ? new Primary(source, 1) : among(reader, source.eachServer());
    }

    /** Throws if none of the servers is a primary. That is fatal only if it is fatal on each, as a wrong password is. */
    static Primary among(ReaderProvider reader, List<Source> servers) {
        Primary best = new Primary(servers.get(0), 0);
        List<CisternException> fatal = new ArrayList<>();
        List<String> reasons = new ArrayList<>();
        for (Source server : servers) {
            try {
                long rank = Thread.currentThread().isInterrupted() ? 0 : reader.primaryRank(server);
                best = rank > best.rank ? new Primary(server, rank) : best;
                reasons.add(server + " is read-only");
            } catch (CisternException e) {
                reasons.add(e.reason());
                if (e.kind() != CisternException.Kind.TRANSIENT) {
                    fatal.add(e);
                }
            }
        }
        if (best.rank > 0) {
            return best;
        }
        throw fatal.size() == servers.size()
                ? fatal.get(0)
                : CisternException.retry(
                        "No host in url is a primary. " + String.join(". ", reasons),
                        "Start or promote one; Cistern keeps trying");
    }
}
