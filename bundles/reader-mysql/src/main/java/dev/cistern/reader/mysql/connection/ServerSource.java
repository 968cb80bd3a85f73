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
import dev.cistern.reader.mysql.cascade.CascadeTracker;
import dev.cistern.reader.mysql.decode.StatementPolicy;
import dev.cistern.reader.mysql.partition.PartitionCatalogue;
import dev.cistern.reader.mysql.position.MySqlPosition;
import dev.cistern.reader.mysql.position.PositionLocator;
import dev.cistern.reader.mysql.snapshot.BinlogProgress;
import dev.cistern.reader.mysql.snapshot.MySqlTableReader;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the binlog of a live server, to which the store connects as a replica. Positions are resolved against the
 * server's state as {@link #open} found it.
 */
public final class ServerSource implements BinlogSource {
    private static final String WRONG_SERVER_REMEDY =
            "Point url at the store's own server or a replica of it, or " + REPOSITION_REMEDY;

    private final MySqlConnections server;
    private final Capture capture;
    private final Source source;
    private final StatementPolicy statementPolicy;
    private final long serverId;
    private @Nullable MySqlServerInfo info;

    public ServerSource(Source source, Capture capture, Optional<Long> configuredId, StatementPolicy statementPolicy) {
        this.capture = capture;
        this.statementPolicy = statementPolicy;
        server = new MySqlConnections(MySqlEndpoint.of(source));
        this.source = source;
        // Two replicas with the same id disconnect each other endlessly. Administrators number their servers from 1, so
        // the default id lies above 2^30.
        serverId = configuredId.orElse((1L << 30) | (capture.logId().hashCode() & ((1 << 30) - 1)));
    }

    @Override
    public void open() {
        info = server.readServerInfo();
        if (statementPolicy == StatementPolicy.FAIL && !info.binlogFormat().equals("ROW")) {
            throw CisternException.fatal(
                    "The server's binlog_format is " + info.binlogFormat()
                            + ", so its log does not hold the changed rows",
                    "Run SET " + (info.version().isMySqlAtLeast(8, 0) ? "PERSIST" : "GLOBAL")
                            + " binlog_format = 'ROW' and let applications reconnect; then start the store");
        }
        if (info.serverIds().contains(serverId)) {
            throw CisternException.fatal(
                    "The server or one of its replicas has the server_id " + serverId,
                    "Give the store a server.id that no other server or replica uses");
        }
        ServerWarnings.show(info, source, capture);
        if (!server.isOceanBase()) {
            capture.reportServerIdentity(server.call(MariaDbDriver::instanceName));
        }
    }

    @Override
    public void checkFilter() {
        List<TableId> tables = server.call(MySqlCatalogue::tableNames);
        capture.checkFilter(tables, () -> {
            List<TableId> relevant = tables.stream()
                    .filter(table ->
                            capture.matchesFilter(table) || capture.lineage().isTracked(table))
                    .toList();
            return server.call(connection -> MySqlCatalogue.columnNames(connection, relevant));
        });
    }

    @Override
    public boolean ignoresNameCase() {
        return info().ignoresNameCase();
    }

    @Override
    public boolean isOceanBase() {
        return server.isOceanBase();
    }

    @Override
    public GtidPosition purged() {
        return info().purgedGtids();
    }

    @Override
    public PositionLocator locator() {
        return PositionLocator.forServer(this, info());
    }

    @Override
    public MySqlPosition defaultStart() {
        return now();
    }

    @Override
    public MySqlPosition now() {
        return new MySqlPosition(info().identity(), info().binlogEnd(), 0, info().executedGtids());
    }

    @Override
    public MySqlPosition at(Instant time) {
        String oldest = oldestFile();
        Instant created = Instant.ofEpochSecond(locator().createdSeconds(oldest));
        if (time.isBefore(created) && !oldest.endsWith(".000001")) {
            throw CisternException.fatal(
                    "The server's oldest binlog begins at " + created + ", after " + time,
                    "Choose a later time, or earliest");
        }
        if (time.isAfter(info().serverTime())) {
            throw CisternException.fatal(
                    time + " is still to come on the server's clock", "Check the time's zone, or choose now");
        }
        return locator().at(time);
    }

    @Override
    public MySqlPosition after(GtidPosition processed) {
        if (!info().hasExecuted(processed)) {
            throw CisternException.fatal(
                    info().executedGtids() == null
                            ? "A GTID set was given, but the server's gtid_mode is not ON"
                            : "The server has not executed all of " + processed,
                    "Correct the GTID set or the url");
        }
        if (!retainsAllAfter(processed)) {
            throw CisternException.fatal(
                    "The server has purged transactions that follow " + processed,
                    "Choose a later position, or earliest");
        }
        return locator().after(processed).withGtids(processed);
    }

    @Override
    public MySqlPosition resume(MySqlPosition stored) {
        GtidPosition gtids = info().executedGtids() == null ? null : stored.gtids();
        BinlogOffset coordinates = stored.coordinates();
        boolean sameServer = stored.serverIdentity().equals(info().identity());
        boolean hasFile = info().binlogFiles().contains(coordinates.file());
        boolean sameFile = hasFile && locator().createdSeconds(coordinates.file()) == stored.fileCreatedSeconds();
        if (sameServer && !sameFile && (hasFile || coordinates.compareTo(info().binlogEnd()) > 0)) {
            throw CisternException.fatal(
                    "The server's " + coordinates.file()
                            + " is not the file that the store was reading: its binlog was reset or restored",
                    WRONG_SERVER_REMEDY);
        }
        // Without usable GTIDs the position is a file and an offset. Those are valid only on the same server, or when
        // the store has been reading a copy of this server's file from a folder.
        if (gtids == null || (gtids.isEmpty() && !sameServer)) {
            if (sameServer && !hasFile) {
                throw MySqlErrors.binlogPurged("It has no " + coordinates.file());
            }
            if (!sameServer && !(sameFile && stored.serverIdentity().equals(MySqlPosition.FOLDER_IDENTITY))) {
                throw CisternException.fatal(
                        "The server's UUID is " + info().identity() + ", but the store's position " + coordinates
                                + " belongs to " + stored.serverIdentity(),
                        "Without GTIDs a position is valid only on its own server. Point url at the store's own server, or "
                                + REPOSITION_REMEDY);
            }
            return new MySqlPosition(info().identity(), coordinates, stored.fileCreatedSeconds(), null);
        }
        requireCanResumeAfter(gtids);
        // On another server only the GTIDs apply. The dump skips what they cover, so the oldest file serves as a start.
        return sameServer ? stored : new MySqlPosition(info().identity(), BinlogOffset.startOf(oldestFile()), 0, gtids);
    }

    @Override
    public EventSource readToEnd(MySqlPosition from) {
        return dump(MySqlConnections.NON_BLOCKING_SERVER_ID, from);
    }

    @Override
    public Optional<SchemaBaseline> catalogue() {
        return Optional.of(server.call(connection -> MySqlCatalogue.readBaseline(connection, capture::matchesFilter)));
    }

    @Override
    public void follow(MySqlPosition from, Consumer<BinlogCursor> reader) {
        DumpStream stream = dump(serverId, from);
        try (BinlogCursor cursor = new BinlogCursor(stream)) {
            reader.accept(cursor);
            throw stream.unexpectedEndError();
        }
    }

    @Override
    public TableReader openTableReader(BinlogProgress progress) {
        return new MySqlTableReader(server.duplicate(), info(), progress);
    }

    @Override
    public Optional<CascadeTracker.Server> cascadeServer() {
        boolean isMySql5 = !info().version().mariaDb() && !info().version().isMySqlAtLeast(8, 0);
        return Optional.of(new CascadeTracker.Server(server, info().logsCascades(), isMySql5));
    }

    @Override
    public Optional<PartitionCatalogue> partitionCatalogue() {
        return isOceanBase() ? Optional.empty() : Optional.of(new PartitionCatalogue(server));
    }

    @Override
    public List<String> files() {
        return server.call(MySqlServerInfo::binlogFiles);
    }

    @Override
    public EventSource read(BinlogOffset from) {
        return server.dump(MySqlConnections.NON_BLOCKING_SERVER_ID, from);
    }

    @Override
    public Optional<TableLayout> table(TableId table) {
        return server.call(connection -> MySqlCatalogue.readLayout(connection, table));
    }

    @Override
    public Optional<String> label(TableId table, Column column, int member) {
        return server.call(connection -> MySqlCatalogue.readLabel(connection, table, column, member));
    }

    @Override
    public void close() {
        server.close();
    }

    private void requireCanResumeAfter(GtidPosition processed) {
        if (!info().hasExecuted(processed)) {
            String reason = "The server lacks transactions that the store has read (" + processed + ")";
            throw info().replicating()
                    ? CisternException.retry(reason + ", and is a replica", "Let it catch up; Cistern keeps trying")
                    : CisternException.fatal(
                            reason
                                    + ": it is another server, was reset or restored, or was promoted before it had them",
                            WRONG_SERVER_REMEDY);
        }
        if (!retainsAllAfter(processed)) {
            throw MySqlErrors.binlogPurged("It has purged transactions that follow " + processed);
        }
    }

    /** MariaDB has no {@code gtid_purged}; the GTID list at the start of its oldest file takes that role. */
    private boolean retainsAllAfter(GtidPosition processed) {
        return processed.containsAll(info().version().mariaDb() ? locator().gtidsBefore(oldestFile()) : purged());
    }

    private DumpStream dump(long id, MySqlPosition from) {
        GtidPosition gtids = from.gtids();
        return gtids == null || info().executedGtids() == null
                ? server.dump(id, from.coordinates())
                : server.dump(id, gtids, info().version().mariaDb());
    }

    private String oldestFile() {
        return info().binlogFiles().get(0);
    }

    private MySqlServerInfo info() {
        return requireNonNull(info);
    }
}
