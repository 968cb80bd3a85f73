package dev.cistern.inspector.scan;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.connection.MySqlEndpoint;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.file.BinlogFiles;
import dev.cistern.binlog.schema.LayoutResolver;
import dev.cistern.binlog.schema.LiveCatalogue;
import dev.cistern.binlog.schema.SchemaFile;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.binlog.schema.TableState;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.common.state.InMemoryReaderState;
import dev.cistern.mysql.sql.TableChange;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Resolves table definitions as the MySQL reader does: from the DDL and metadata in the binlog files, from
 * {@code --schema-file}, and from the server at {@code --url}.
 */
public final class SchemaResolver implements AutoCloseable {
    private static final String REMEDY =
            "Give --url=mysql://user:password@host:port or --schema-file, or leave the table out with --exclude";

    private final Optional<ServerCatalogue> server;
    private final SchemaHistory history;
    private final LayoutResolver layouts;

    public SchemaResolver(ScanOptions options, Optional<MySqlEndpoint> endpoint, Optional<Path> schemaFile) {
        if (endpoint.isPresent()
                && options.files().stream().anyMatch(file -> Files.exists(file) && !Files.isRegularFile(file))) {
            throw CisternException.invalid(
                    "--url needs files that can be read twice, and a pipe cannot", "Save the input to a file");
        }
        server = endpoint.map(address -> new ServerCatalogue(address, options.lastFile()));
        boolean ignoresCase = server.map(ServerCatalogue::ignoresNameCase).orElse(false);
        history = new SchemaHistory(new InMemoryReaderState(), ignoresCase);
        schemaFile.ifPresent(file -> SchemaFile.read(file, ignoresCase).forEach(history::put));
        // BinlogScanner reports missing files, so they are ignored here.
        BinlogFiles files = new BinlogFiles(options::files, missing -> {});
        layouts = new LayoutResolver(
                history, files, server.isPresent() ? server.get() : LiveCatalogue.UNREACHABLE, REMEDY);
    }

    /** Applies a statement's DDL to the schema history, and returns its effect on each table. */
    List<TableChange> apply(BinlogCursor.Statement statement, boolean inTransaction) {
        return history.apply(statement.query(), statement.effect(), inTransaction);
    }

    TableLayout layoutOf(TableMap map, BinlogOffset coordinates) {
        TableLayout layout = layouts.resolve(map, coordinates);
        return map.hasFullMetadata() && server.isPresent() && layout.generated().isEmpty()
                ? server.get().withGeneratedColumns(layout)
                : layout;
    }

    boolean isSequence(TableMap map) {
        return layouts.isSequence(map);
    }

    boolean isView(TableId name) {
        return history.stateOf(name) == TableState.NoTable.VIEW_OR_SEQUENCE;
    }

    @Override
    public void close() {
        server.ifPresent(ServerCatalogue::close);
    }
}
