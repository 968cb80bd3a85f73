package dev.cistern.inspector.walk;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.binlog.file.BinlogFiles;
import dev.cistern.binlog.log.Cursor;
import dev.cistern.binlog.schema.Knowledge;
import dev.cistern.binlog.schema.MemoryState;
import dev.cistern.binlog.schema.SchemaFile;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.binlog.schema.TableChange;
import dev.cistern.binlog.schema.TableLayouts;
import dev.cistern.binlog.schema.Today;
import dev.cistern.binlog.server.Endpoint;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Knows tables as the reader does: from the files' DDL and metadata, a file of definitions, and a server. */
public final class ColumnNames implements AutoCloseable {
    private static final String REMEDY =
            "Give --url=mysql://user:password@host:port or --schema-file, or leave the table out with --exclude";

    private final Optional<LiveServer> server;
    private final SchemaHistory history;
    private final TableLayouts layouts;

    public ColumnNames(Selection selection, Optional<Endpoint> endpoint, Optional<Path> schemaFile) {
        if (endpoint.isPresent()
                && selection.files().stream().anyMatch(file -> Files.exists(file) && !Files.isRegularFile(file))) {
            throw CisternException.invalid(
                    "--url needs files that can be read twice, and a pipe cannot", "Save it to a file");
        }
        server = endpoint.map(given -> new LiveServer(given, selection.lastFile()));
        boolean ignoresCase = server.map(LiveServer::ignoresNameCase).orElse(false);
        history = new SchemaHistory(new MemoryState(), ignoresCase);
        schemaFile.ifPresent(file -> SchemaFile.read(file, ignoresCase).forEach(history::learn));
        // The walk itself reports what is missing between the files.
        BinlogFiles files = new BinlogFiles(selection::files, missing -> {});
        layouts = new TableLayouts(history, files, server.isPresent() ? server.get() : Today.UNREACHABLE, REMEDY);
    }

    List<TableChange> follow(Cursor.Statement statement, boolean inTransaction) {
        return history.follow(statement.query(), statement.effect(), inTransaction);
    }

    TableLayout layoutOf(TableMap map, LogPoint point) {
        TableLayout layout = layouts.at(map, point);
        return map.isFull() && server.isPresent() && layout.generated().isEmpty()
                ? server.get().withGeneratedColumns(layout)
                : layout;
    }

    boolean isSequence(TableMap map) {
        return layouts.isSequence(map);
    }

    boolean isView(TableId name) {
        return history.of(name) == Knowledge.NoTable.VIEW_OR_SEQUENCE;
    }

    @Override
    public void close() {
        server.ifPresent(LiveServer::close);
    }
}
