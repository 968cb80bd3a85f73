package dev.cistern.reader.mysql;

import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.binlog.event.GtidSet;
import dev.cistern.reader.mysql.schema.TableLayouts;
import dev.cistern.reader.mysql.server.BinlogStream;
import dev.cistern.reader.mysql.server.Endpoint;
import dev.cistern.reader.mysql.server.Server;
import dev.cistern.reader.mysql.server.ServerFacts;
import java.util.Optional;

/** One attempt: checks the server, finds where to go on, and reads events until something fails. */
final class MySqlReader implements SourceReader {
    private final Source source;
    private final Capture capture;
    private final Server server;

    MySqlReader(Source source, Capture capture) {
        this.source = source;
        this.capture = capture;
        server = new Server(Endpoint.of(source));
    }

    @Override
    public void run() {
        try {
            ServerFacts facts = server.ask(ServerFacts::read);

            warnOfSurprises(facts);
            Optional<MySqlPosition> stored = capture.storedPosition().map(MySqlPosition::decode);
            MySqlPosition from = stored.map(position -> position.resumedOn(facts))
                    .orElseGet(() -> Start.parse(source.start()).resolve(facts));
            TableLayouts layouts = new TableLayouts(server, capture.state(), facts.ignoresNameCase());
            if (stored.isEmpty()) {
                layouts.takeBaseline(from.point().equals(facts.end()) ? facts.end() : null);
            }
            try (BinlogStream stream = open(from)) {
                new EventInterpreter(capture, layouts, from).follow(stream);
            }
        } finally {
            server.close();
        }
    }

    @Override
    public void abort() {
        server.close();
    }

    private BinlogStream open(MySqlPosition from) {
        // Two replicas with one id evict each other for ever. People number theirs from 1, so stay far above.
        long serverId = source.settings()
                .find(MySqlReaderProvider.SERVER_ID)
                .orElse((1L << 30) | (capture.logId().hashCode() & ((1 << 30) - 1)));
        GtidSet gtids = from.gtids();
        return gtids == null ? server.follow(serverId, from.point()) : server.follow(serverId, gtids);
    }

    private void warnOfSurprises(ServerFacts facts) {
        if (!facts.logFilters().isEmpty()) {
            capture.warn(
                    "log filters",
                    "The server logs only some databases (" + facts.logFilters()
                            + "); changes to the others cannot be captured.");
        }
        if (!source.path().isEmpty() && source.settings().keys().stream().noneMatch("include"::equals)) {
            capture.warn(
                    "url",
                    "The database in the URL selects nothing, so all are captured. For that one alone, set include="
                            + source.path() + ".*");
        }
    }
}
