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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The current table definitions of the server at {@code --url}. If that server wrote the files and still has the last
 * one, its later binlog is scanned, and a table that DDL has changed since is refused. Not thread-safe.
 *
 * <p>Labels are never looked up, because the inspector writes an uncertain label as its number.
 */
final class ServerCatalogue implements LiveCatalogue {
    private final MySqlConnections server;
    private final Path lastFile;
    private final boolean ignoresNameCase;
    private final Map<TableId, Optional<TableLayout>> tables = new HashMap<>();
    private @Nullable DdlTargets laterDdl;

    ServerCatalogue(MySqlEndpoint endpoint, Path lastFile) {
        this.lastFile = lastFile;
        server = new MySqlConnections(endpoint);
        ignoresNameCase =
                !server.negotiateAndQuery("SELECT @@lower_case_table_names").equals(List.of(List.of("0")));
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
        laterDdl.lastChangeOf(table).ifPresent(ddl -> {
            throw CisternException.fatal(
                    "The columns that " + table + " had here are not known: DDL at " + ddl + " has changed it since",
                    "Put the table's CREATE TABLE as of that time in a file, and pass it with --schema-file");
        });
        return current;
    }

    /** Marks the generated columns, which even full row metadata does not identify. */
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
        return tables.computeIfAbsent(
                table, name -> server.call(connection -> MySqlCatalogue.readLayout(connection, name)));
    }

    private DdlTargets scanLaterDdl() {
        DdlTargets found = new DdlTargets(new SchemaHistory(new InMemoryReaderState(), ignoresNameCase)::canonical);
        BinlogOffset start = BinlogOffset.startOf(BinlogFiles.nameOf(lastFile));
        try {
            if (createdSeconds(server.dump(MySqlConnections.NON_BLOCKING_SERVER_ID, start))
                    == createdSeconds(lastFileOnly().read(start))) {
                found.scan(server.dump(MySqlConnections.NON_BLOCKING_SERVER_ID, endOfLastFile(start.file())), null);
            }
        } catch (CisternException e) {
            // The server lacks the file, or the account may not read the binlog. Later DDL then goes unnoticed, but
            // rows are still checked against the definition.
            if (e.kind() == CisternException.Kind.TRANSIENT) {
                throw e;
            }
        }
        return found;
    }

    /** A closed, uncompressed file ends at its size. Any other file is read to find its last complete event. */
    private BinlogOffset endOfLastFile(String name) {
        FileEventSource events = lastFileOnly().read(BinlogOffset.startOf(name));
        try (BinlogCursor cursor = new BinlogCursor(events)) {
            boolean gzipped = lastFile.toString().endsWith(".gz");
            cursor.advanceWhile(() -> events.isFileInUse() || gzipped);
            return events.isFileInUse() || gzipped
                    ? cursor.eventEnd()
                    : new BinlogOffset(name, lastFile.toFile().length());
        }
    }

    private BinlogFiles lastFileOnly() {
        return new BinlogFiles(() -> List.of(lastFile), missing -> {});
    }

    private static long createdSeconds(EventSource file) {
        try (BinlogCursor cursor = new BinlogCursor(file)) {
            return cursor.advanceWhile(() -> cursor.event().type() != EventType.FORMAT_DESCRIPTION)
                    ? cursor.event().epochSecond()
                    : 0;
        }
    }
}
