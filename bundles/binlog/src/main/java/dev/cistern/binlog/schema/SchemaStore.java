package dev.cistern.binlog.schema;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.mysql.charset.MySqlCharset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stores the schema history in a reader's state, with one key for each table, database and temporary table. Every value
 * starts with the format version. A state that equals the default for a missing key is not stored.
 */
final class SchemaStore {
    private static final String TABLE = "layout\0";
    private static final String DATABASE = "database\0";
    private static final String TEMPORARY = "temporary\0";
    /** If this key is present, a database without a key is known not to exist. */
    private static final String ALL_DATABASES_LISTED = "listed";

    private static final int FORMAT_VERSION = 1;
    private static final byte[] MARKER = {FORMAT_VERSION};
    private static final String KNOWN = "KNOWN";
    private static final String UNKNOWN = "UNKNOWN";

    /**
     * The stored state of a database.
     *
     * @param absent whether the database is known not to exist
     * @param allTablesListed whether a table without a key is known not to exist
     */
    record Database(MySqlCharset charset, boolean absent, boolean allTablesListed) {
        static final Database ABSENT = new Database(MySqlCharset.UNKNOWN, true, true);
        static final Database UNSURE = new Database(MySqlCharset.UNKNOWN, false, false);
    }

    private final ReaderState state;
    private final boolean ignoresCase;

    SchemaStore(ReaderState state, boolean ignoresCase) {
        this.state = state;
        this.ignoresCase = ignoresCase;
    }

    TableId canonical(TableId table) {
        return ignoresCase ? TableId.of(canonical(table.database()), canonical(table.table())) : table;
    }

    TableState table(TableId table) {
        return read(key(table))
                .map(in -> {
                    String kind = in.string();
                    return switch (kind) {
                        case KNOWN -> new TableState.Known(TableLayout.decode(in.sized()));
                        case UNKNOWN -> new TableState.Unknown(in.string());
                        default -> TableState.NoTable.valueOf(kind);
                    };
                })
                .orElseGet(() -> defaultState(table));
    }

    void put(TableId table, TableState tableState) {
        ByteWriter out = new ByteWriter().put(FORMAT_VERSION);
        if (tableState instanceof TableState.Known known) {
            out.putString(KNOWN)
                    .putSized(known.layout().renamedTo(canonical(table)).encode());
        } else if (tableState instanceof TableState.Unknown unknown) {
            out.putString(UNKNOWN).putString(unknown.reason());
        } else if (tableState == defaultState(table)) {
            state.remove(key(table));
            return;
        } else {
            out.putString(((TableState.NoTable) tableState).name());
        }
        state.put(key(table), out.toByteArray());
    }

    /** Lists the tables that have a key, in order, for one database or, with null, for all. */
    List<TableId> names(@Nullable String database) {
        String prefix = database == null ? TABLE : key(TableId.of(database, ""));
        return state.keys(prefix).stream()
                .sorted()
                .map(key -> key.split("\0", 3))
                .map(parts -> TableId.of(parts[1], parts[2]))
                .toList();
    }

    Database database(String name) {
        return read(DATABASE + canonical(name))
                .map(in -> new Database(MySqlCharset.named(in.string()), in.u8() != 0, in.u8() != 0))
                .orElseGet(this::defaultDatabase);
    }

    void put(String name, Database database) {
        if (database.equals(defaultDatabase())) {
            state.remove(DATABASE + canonical(name));
        } else {
            ByteWriter out = new ByteWriter().put(FORMAT_VERSION).putString(database.charset.name());
            out.put(database.absent ? 1 : 0).put(database.allTablesListed ? 1 : 0);
            state.put(DATABASE + canonical(name), out.toByteArray());
        }
    }

    void markAllDatabasesListed() {
        state.put(ALL_DATABASES_LISTED, MARKER);
    }

    boolean isTemporary(long threadId, TableId table) {
        return state.get(temporaryKey(threadId, table)).isPresent();
    }

    void addTemporary(long threadId, TableId table) {
        state.put(temporaryKey(threadId, table), MARKER);
    }

    void removeTemporary(long threadId, TableId table) {
        state.remove(temporaryKey(threadId, table));
    }

    private TableState defaultState(TableId table) {
        return database(table.database()).allTablesListed ? TableState.NoTable.ABSENT : TableState.NoTable.UNSURE;
    }

    private Database defaultDatabase() {
        return state.get(ALL_DATABASES_LISTED).isPresent() ? Database.ABSENT : Database.UNSURE;
    }

    private Optional<ByteReader> read(String key) {
        return state.get(key).map(ByteReader::new).map(in -> {
            if (in.u8() != FORMAT_VERSION) {
                throw CisternException.fatal(
                        "The schema history has a newer format", "Use the version of Cistern that wrote it");
            }
            return in;
        });
    }

    private String key(TableId table) {
        return TABLE + canonical(table.database()) + "\0" + canonical(table.table());
    }

    private String temporaryKey(long threadId, TableId table) {
        return TEMPORARY + threadId + "\0" + key(table);
    }

    private String canonical(String name) {
        return ignoresCase ? name.toLowerCase(Locale.ROOT) : name;
    }
}
