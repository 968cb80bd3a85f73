package dev.cistern.reader.mysql;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.reader.Survey;
import dev.cistern.api.settings.Setting;
import dev.cistern.api.settings.Settings;
import dev.cistern.api.undo.UndoDialect;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.connection.MySqlEndpoint;
import dev.cistern.binlog.connection.MySqlServerInfo;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.reader.mysql.connection.BinlogSource;
import dev.cistern.reader.mysql.connection.FolderSource;
import dev.cistern.reader.mysql.connection.ServerBinlog;
import dev.cistern.reader.mysql.connection.ServerSource;
import dev.cistern.reader.mysql.decode.StatementPolicy;
import dev.cistern.reader.mysql.position.MySqlPosition;
import dev.cistern.reader.mysql.schema.SchemaFileLoader;
import dev.cistern.reader.mysql.undo.MySqlUndoDialect;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/** Registers the MySQL reader with the runtime, and declares and validates its settings. */
@Component
public final class MySqlReaderProvider implements ReaderProvider {
    static final Setting<StatementPolicy> STATEMENTS = new Setting<>(
            "statements",
            "fail",
            "What to do with a change that was logged as a statement: fail the store, or record its SQL",
            text -> {
                if (!text.matches("(?i)fail|record")) {
                    throw new IllegalArgumentException("fail or record");
                }
                return StatementPolicy.valueOf(text.toUpperCase(Locale.ROOT));
            });
    static final Setting<Path> SCHEMA_FILE = new Setting<>(
            "schema.file",
            null,
            "CREATE TABLE statements for the tables whose columns the log does not name",
            Path::of);
    static final Setting<Boolean> DERIVE_CASCADES = Setting.choice(
            "cascades",
            "What to do about the rows that a foreign key changes and the server does not log: derive or ignore",
            "derive",
            "ignore");
    private static final Setting<Long> SERVER_ID = Setting.number(
            "server.id",
            1,
            0xFFFF_FFFFL,
            "The server_id with which the store connects as a replica; by default derived from the id of the store's log");

    private static final String FOLDER_SCHEME = "binlog";

    @Override
    public String name() {
        return "mysql";
    }

    @Override
    public String description() {
        return "MySQL and MariaDB, from the binlog or its files; OceanBase's binlog service (not run against a live one)";
    }

    @Override
    public Set<String> schemes() {
        return Set.of("mysql", "mariadb", FOLDER_SCHEME, MySqlEndpoint.OCEANBASE);
    }

    @Override
    public String exampleUrl() {
        return "mysql://localhost:3306";
    }

    @Override
    public Survey survey(Source source, Predicate<TableId> included, String logId) {
        Survey survey = source.scheme().equals(FOLDER_SCHEME)
                ? FolderSource.survey(source)
                : MySqlSurvey.of(source, included, source.settings().get(STATEMENTS));
        Stream<Prerequisite> schemaFileCheck =
                source.settings().find(SCHEMA_FILE).stream().map(SchemaFileLoader::check);
        Stream<Prerequisite> all = Stream.concat(survey.prerequisites().stream(), schemaFileCheck);
        return new Survey(all.toList(), survey.tables(), survey.columns());
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(SERVER_ID, STATEMENTS, SCHEMA_FILE, DERIVE_CASCADES);
    }

    @Override
    public void validate(Source source) {
        if (source.scheme().equals(FOLDER_SCHEME)) {
            FolderSource.folderOf(source);
        } else {
            MySqlEndpoint.of(source);
        }
        StartSetting.parse(source.start());
        if (source.settings().get(STATEMENTS) == StatementPolicy.RECORD && FilterRules.hidesValues(source.settings())) {
            throw CisternException.invalid(
                    "statements=record would store the values of excluded columns inside SQL",
                    "Remove either statements=record or exclude.columns and mask.columns");
        }
    }

    @Override
    public void validateReposition(String target) {
        if (!target.equalsIgnoreCase(MySqlStartResolver.NEXT)) {
            StartSetting.parse(target);
        }
    }

    @Override
    public boolean acceptsSeveralHosts(Source source) {
        return hasSnapshots(source);
    }

    /**
     * A writable server that replicates from no other outranks one that does, and then the one with more transactions wins. Without
     * GTIDs, a store could not go back from a replica that was writable by mistake, so that one is never chosen.
     */
    @Override
    public long primaryRank(Source source) {
        MySqlConnections server = new MySqlConnections(MySqlEndpoint.of(source));
        if (!server.negotiateAndQuery("SELECT @@global.read_only").get(0).get(0).matches("0|OFF")) {
            return 0;
        }
        MySqlServerInfo info = server.readServerInfo();
        GtidPosition executed = info.executedGtids();
        return (info.replicating() ? 0 : Long.MAX_VALUE / 2) + (executed == null ? 0 : 1 + executed.count());
    }

    @Override
    public boolean hasSnapshots(Source source) {
        return !source.scheme().equals(FOLDER_SCHEME) && !source.scheme().equals(MySqlEndpoint.OCEANBASE);
    }

    @Override
    public SourceReader create(Source source, Capture capture) {
        Settings settings = source.settings();
        BinlogSource binlog = source.scheme().equals(FOLDER_SCHEME)
                ? new FolderSource(source, capture)
                : new ServerSource(source, capture, settings.find(SERVER_ID), settings.get(STATEMENTS));
        return new MySqlReader(source, capture, binlog);
    }

    @Override
    public UndoDialect openUndo(Source source) {
        if (!hasSnapshots(source)) {
            throw CisternException.conflict(
                    "An undo needs the catalogue of a MySQL or MariaDB server, which " + source.scheme()
                            + ":// does not give",
                    "For binlog files, use bin/binlog sql --flashback");
        }
        return new MySqlUndoDialect(source, source.settings().get(DERIVE_CASCADES));
    }

    @Override
    public Optional<Prerequisite> checkPosition(Source source, String logId, Position stored) {
        if (source.scheme().equals(FOLDER_SCHEME)) {
            return Optional.empty();
        }
        MySqlConnections server = new MySqlConnections(MySqlEndpoint.of(source));
        return Optional.of(Prerequisite.ofPosition(
                stored, () -> new ServerBinlog(server, server.readServerInfo()).resume(MySqlPosition.decode(stored))));
    }
}
