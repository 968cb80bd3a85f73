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
        serverId =
                configuredId.orElse((1L << 30) | ((capture.logId() + capture.member()).hashCode() & ((1 << 30) - 1)));
    }

    @Override
    public void open() {
        info = server.readServerInfo();
        if (statementPolicy == StatementPolicy.FAIL && !info.binlogFormat().equals("ROW")) {
            throw CisternException.fatal(
                    "The server's binlog_format is " + info.binlogFormat()
                            + ", so its log does not hold the changed rows",
                    "Run SET " + (info.version().isMySqlAtLeast(8, 0) ? "PERSIST" : "GLOBAL")
                            + " binlog_format = 'ROW' (for a managed service, see cdc:check) and let applications reconnect; then start the store");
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
        return binlog().locator();
    }

    @Override
    public MySqlPosition defaultStart() {
        return now();
    }

    @Override
    public MySqlPosition now() {
        // OceanBase's binlog service reports an end that can lie inside the transaction that it is writing.
        return isOceanBase()
                ? locator().end()
                : new MySqlPosition(info().identity(), info().binlogEnd(), 0, info().executedGtids());
    }

    @Override
    public MySqlPosition at(Instant time) {
        return binlog().at(time);
    }

    @Override
    public MySqlPosition after(GtidPosition processed) {
        return binlog().after(processed);
    }

    @Override
    public MySqlPosition resume(MySqlPosition stored) {
        return binlog().resume(stored);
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
        return binlog().files();
    }

    @Override
    public EventSource read(BinlogOffset from) {
        return binlog().read(from);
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

    private DumpStream dump(long id, MySqlPosition from) {
        GtidPosition gtids = from.gtids();
        return gtids == null || info().executedGtids() == null
                ? server.dump(id, from.coordinates())
                : server.dump(id, gtids, info().version().mariaDb());
    }

    private ServerBinlog binlog() {
        return new ServerBinlog(server, info());
    }

    private MySqlServerInfo info() {
        return requireNonNull(info);
    }
}
