package dev.cistern.inspector.scan;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.connection.MySqlEndpoint;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventSource;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.file.BinlogFiles;
import dev.cistern.binlog.file.FileEventSource;
import dev.cistern.binlog.schema.DdlTargets;
import dev.cistern.binlog.schema.LiveCatalogue;
import dev.cistern.binlog.schema.MySqlCatalogue;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.common.state.InMemoryReaderState;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A server's definitions of today. If it wrote the files and still has the last, its later DDL is taken into account. */
final class ServerCatalogue implements LiveCatalogue {
    private final MySqlConnections server;
    private final Path lastFile;
    private final boolean ignoresNameCase;
    private final Map<TableId, Optional<TableLayout>> tables = new HashMap<>();
    private @Nullable DdlTargets laterDdl;

    ServerCatalogue(MySqlEndpoint endpoint, Path lastFile) {
        this.lastFile = lastFile;
        server = new MySqlConnections(endpoint);
        ignoresNameCase = server.greet(connection -> {
            try (Statement statement = connection.createStatement();
                    ResultSet result = statement.executeQuery("SELECT @@lower_case_table_names")) {
                return result.next() && result.getInt(1) != 0;
            }
        });
    }

    boolean ignoresNameCase() {
        return ignoresNameCase;
    }

    @Override
    public Optional<TableLayout> table(TableId table) {
        Optional<TableLayout> current = queryTable(table);
        if (laterDdl == null) {
            laterDdl = scanLaterDdl();
        }
        laterDdl.of(table).ifPresent(ddl -> {
            throw CisternException.fatal(
                    "The columns that " + table + " had here are not known: DDL at " + ddl + " has changed it since",
                    "Give its CREATE TABLE as it was in --schema-file");
        });
        return current;
    }

    /** The inspector writes a label that is in doubt as its number. */
    @Override
    public Optional<String> label(TableId table, Column column, int member) {
        return Optional.empty();
    }

    /** Full metadata does not say which columns are generated. */
    TableLayout withGeneratedColumns(TableLayout logged) {
        List<String> names =
                logged.definition().columns().stream().map(Column::name).toList();
        Set<Integer> generated = queryTable(logged.definition().id()).stream()
                .flatMap(current -> current.generated().stream()
                        .map(index -> current.definition().columns().get(index).name()))
                .filter(names::contains)
                .map(names::indexOf)
                .collect(Collectors.toSet());
        return new TableLayout(
                logged.definition(), logged.charsets(), generated, logged.defaultCharset(), logged.hasUniqueKey());
    }

    void close() {
        server.close();
    }

    private Optional<TableLayout> queryTable(TableId table) {
        return tables.computeIfAbsent(table, name -> server.ask(connection -> MySqlCatalogue.table(connection, name)));
    }

    private DdlTargets scanLaterDdl() {
        DdlTargets found = new DdlTargets(new SchemaHistory(new InMemoryReaderState(), ignoresNameCase)::canonical);
        BinlogOffset start = BinlogOffset.startOf(BinlogFiles.nameOf(lastFile));
        try {
            if (createdSeconds(server.dump(MySqlConnections.TO_THE_END, start))
                    == createdSeconds(lastFileOnly().read(start))) {
                found.scan(server.dump(MySqlConnections.TO_THE_END, endOfLastFile(start.file())), null);
            }
        } catch (CisternException e) {
            // It has no such file, or the account may not read its log. The rows must still fit the definition.
            if (e.kind() == CisternException.Kind.TRANSIENT) {
                throw e;
            }
        }
        return found;
    }

    /** A closed file ends where the server's copy does. Any other is read to its last whole event. */
    private BinlogOffset endOfLastFile(String name) {
        FileEventSource events = lastFileOnly().read(BinlogOffset.startOf(name));
        try (BinlogCursor cursor = new BinlogCursor(events)) {
            cursor.walk(() -> events.isFileInUse() || lastFile.toString().endsWith(".gz"));
            return events.isFileInUse() || lastFile.toString().endsWith(".gz")
                    ? cursor.end()
                    : new BinlogOffset(name, lastFile.toFile().length());
        }
    }

    private BinlogFiles lastFileOnly() {
        return new BinlogFiles(() -> List.of(lastFile), missing -> {});
    }

    private static long createdSeconds(EventSource file) {
        try (BinlogCursor cursor = new BinlogCursor(file)) {
            return cursor.walk(() -> cursor.event().type() != EventType.FORMAT_DESCRIPTION)
                    ? cursor.event().epochSecond()
                    : 0;
        }
    }
}
