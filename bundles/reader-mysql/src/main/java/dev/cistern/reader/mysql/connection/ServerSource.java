package dev.cistern.reader.mysql.connection;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Source;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.binlog.connection.DumpStream;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.connection.MySqlEndpoint;
import dev.cistern.binlog.connection.MySqlErrors;
import dev.cistern.binlog.connection.MySqlServerInfo;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventSource;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.binlog.schema.MySqlCatalogue;
import dev.cistern.binlog.schema.SchemaBaseline;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.mysql.connection.MariaDbDriver;
import dev.cistern.reader.mysql.position.MySqlPosition;
import dev.cistern.reader.mysql.position.PositionLocator;
import dev.cistern.reader.mysql.snapshot.BinlogProgress;
import dev.cistern.reader.mysql.snapshot.MySqlTableReader;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A server, which the store joins as a replica. */
public final class ServerSource implements BinlogSource {
    private static final String OWN_SERVER = "Point url at the store's own server or a replica of it, or " + REPOSITION;

    private final MySqlConnections server;
    private final Capture capture;
    private final ServerWarnings warnings;
    private final boolean needsRows;
    private final long serverId;
    private @Nullable MySqlServerInfo facts;

    /** The flag refuses a server that logs statements by default. */
    public ServerSource(Source source, Capture capture, Optional<Long> chosenId, boolean needsRows) {
        this.capture = capture;
        this.needsRows = needsRows;
        server = new MySqlConnections(MySqlEndpoint.of(source));
        warnings = new ServerWarnings(server, source, capture);
        // Two replicas with one id evict each other for ever. People number theirs from 1, so stay far above.
        serverId = chosenId.orElse((1L << 30) | (capture.logId().hashCode() & ((1 << 30) - 1)));
    }

    @Override
    public void open() {
        facts = server.facts();
        if (needsRows && !facts.format().equals("ROW")) {
            throw CisternException.fatal(
                    "The server's binlog_format is " + facts.format() + ", so its log does not hold the changed rows",
                    "Run SET " + (facts.version().isAtLeast(8, 0) ? "PERSIST" : "GLOBAL")
                            + " binlog_format = 'ROW' and let applications reconnect; then start the store");
        }
        if (facts.serverIds().contains(serverId)) {
            throw CisternException.fatal(
                    "The server or one of its replicas has the server_id " + serverId,
                    "Give the store a server.id that no other has");
        }
        warnings.begin(facts);
        if (!server.isOceanBase()) {
            capture.identify(server.ask(MariaDbDriver::instanceName));
        }
    }

    @Override
    public void checkFilter() {
        List<TableId> tables = server.ask(MySqlCatalogue::tableNames);
        capture.checkFilter(
                tables,
                () -> server.ask(connection -> MySqlCatalogue.columnNames(
                        connection,
                        tables.stream()
                                .filter(table -> capture.matches(table)
                                        || capture.lineage().follows(table))
                                .toList())));
    }

    @Override
    public boolean ignoresNameCase() {
        return facts().ignoresNameCase();
    }

    @Override
    public boolean isOceanBase() {
        return server.isOceanBase();
    }

    @Override
    public GtidPosition purged() {
        return facts().purged();
    }

    @Override
    public PositionLocator locator() {
        return new PositionLocator(this, facts().identity(), purged(), facts().executed() != null);
    }

    @Override
    public MySqlPosition defaultStart() {
        return now();
    }

    @Override
    public MySqlPosition now() {
        return new MySqlPosition(facts().identity(), facts().end(), 0, facts().executed());
    }

    @Override
    public MySqlPosition at(Instant time) {
        String oldest = facts().files().get(0);
        Instant begun = Instant.ofEpochSecond(locator().created(oldest));
        if (time.isBefore(begun) && !oldest.endsWith(".000001")) {
            throw CisternException.fatal(
                    "The server's oldest binlog begins at " + begun + ", after " + time,
                    "Choose a later time, or earliest");
        }
        if (time.isAfter(facts().clock())) {
            throw CisternException.fatal(
                    time + " is still to come on the server's clock", "Check the time's zone, or choose now");
        }
        return locator().at(time);
    }

    @Override
    public MySqlPosition after(GtidPosition processed) {
        if (!facts().hasExecuted(processed)) {
            throw CisternException.fatal(
                    facts().executed() == null
                            ? "A GTID set was given, but the server's gtid_mode is not ON"
                            : "The server has not executed all of " + processed,
                    "Correct the set, or url");
        }
        if (!keepsAllAfter(processed)) {
            throw CisternException.fatal(
                    "The server has purged transactions that follow " + processed, "Choose a later place, or earliest");
        }
        return locator().after(processed).with(processed);
    }

    @Override
    public MySqlPosition resume(MySqlPosition stored) {
        GtidPosition gtids = facts().executed() == null ? null : stored.gtids();
        BinlogOffset point = stored.point();
        boolean sameServer = stored.origin().equals(facts().identity());
        boolean hasFile = facts().files().contains(point.file());
        boolean sameFile = hasFile && locator().created(point.file()) == stored.fileCreated();
        if (sameServer && !sameFile && (hasFile || point.compareTo(facts().end()) > 0)) {
            throw CisternException.fatal(
                    "The server's " + point.file()
                            + " is not the file that the store was reading: its binlog was reset or restored",
                    OWN_SERVER);
        }
        if (gtids == null || (gtids.isEmpty() && !sameServer)) {
            if (sameServer && !hasFile) {
                throw MySqlErrors.purged("It has no " + point.file());
            }
            if (!sameServer && !(sameFile && stored.origin().equals(FolderSource.IDENTITY))) {
                throw CisternException.fatal(
                        "The server's UUID is " + facts().identity() + ", but the store's position " + point
                                + " belongs to " + stored.origin(),
                        "Without GTIDs it means nothing here. Point url at the store's own server, or " + REPOSITION);
            }
            return new MySqlPosition(facts().identity(), point, stored.fileCreated(), null);
        }
        requireAllAround(gtids);
        return sameServer
                ? stored
                : new MySqlPosition(
                        facts().identity(), BinlogOffset.startOf(facts().files().get(0)), 0, gtids);
    }

    @Override
    public EventSource ahead(MySqlPosition from) {
        return dump(MySqlConnections.TO_THE_END, from);
    }

    @Override
    public Optional<SchemaBaseline> catalogue() {
        return Optional.of(server.ask(connection -> MySqlCatalogue.all(connection, capture::matches)));
    }

    @Override
    public void follow(MySqlPosition from, Consumer<BinlogCursor> reader) {
        DumpStream stream = dump(serverId, from);
        try (BinlogCursor cursor = new BinlogCursor(stream)) {
            reader.accept(cursor);
            throw stream.ended();
        }
    }

    @Override
    public TableReader tables(BinlogProgress trail) {
        return new MySqlTableReader(server.twin(), facts(), trail);
    }

    @Override
    public void review(boolean afterDdl) {
        warnings.review(afterDdl);
    }

    @Override
    public List<String> files() {
        return server.ask(MySqlServerInfo::files);
    }

    @Override
    public EventSource read(BinlogOffset from) {
        return server.dump(MySqlConnections.TO_THE_END, from);
    }

    @Override
    public Optional<TableLayout> table(TableId table) {
        return server.ask(connection -> MySqlCatalogue.table(connection, table));
    }

    @Override
    public Optional<String> label(TableId table, Column column, int member) {
        return server.ask(connection -> MySqlCatalogue.label(connection, table, column, member));
    }

    @Override
    public void close() {
        server.close();
    }

    private void requireAllAround(GtidPosition read) {
        if (!facts().hasExecuted(read)) {
            String lack = "The server lacks transactions that the store has read (" + read + ")";
            throw facts().replicating()
                    ? CisternException.retry(lack + ", and is a replica", "Let it catch up; Cistern keeps trying")
                    : CisternException.fatal(
                            lack + ": it is another server, was reset or restored, or was promoted before it had them",
                            OWN_SERVER);
        }
        if (!keepsAllAfter(read)) {
            throw MySqlErrors.purged("It has purged transactions that follow " + read);
        }
    }

    private boolean keepsAllAfter(GtidPosition read) {
        return read.containsAll(
                facts().version().mariaDb()
                        ? locator().gtidsBefore(facts().files().get(0))
                        : purged());
    }

    private DumpStream dump(long id, MySqlPosition from) {
        GtidPosition gtids = from.gtids();
        return gtids == null || facts().executed() == null
                ? server.dump(id, from.point())
                : server.dump(id, gtids, facts().version().mariaDb());
    }

    private MySqlServerInfo facts() {
        return requireNonNull(facts);
    }
}
