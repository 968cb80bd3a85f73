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

/** Keeps what is known of tables and databases in a reader's state, a key for each. */
final class SchemaStore {
    private static final String TABLE = "layout\0";
    private static final String DATABASE = "database\0";
    private static final String TEMPORARY = "temporary\0";
    /** Present if a database without a key is known not to exist. */
    private static final String ALL_DATABASES_LISTED = "listed";

    private static final int FORMAT_VERSION = 1;
    private static final byte[] FLAG = {FORMAT_VERSION};
    private static final String KNOWN = "KNOWN";
    private static final String UNKNOWN = "UNKNOWN";

    /**
     * What is known of a database.
     *
     * @param absent whether it is known not to exist
     * @param listed whether a table without a key is known not to exist
     */
    record Database(MySqlCharset charset, boolean absent, boolean listed) {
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
                .orElseGet(() -> unlisted(table));
    }

    void put(TableId table, TableState knowledge) {
        ByteWriter out = new ByteWriter().put(FORMAT_VERSION);
        if (knowledge instanceof TableState.Known known) {
            out.putString(KNOWN)
                    .putSized(known.layout().renamedTo(canonical(table)).encode());
        } else if (knowledge instanceof TableState.Unknown unknown) {
            out.putString(UNKNOWN).putString(unknown.reason());
        } else if (knowledge == unlisted(table)) {
            state.remove(key(table));
            return;
        } else {
            out.putString(((TableState.NoTable) knowledge).name());
        }
        state.put(key(table), out.toByteArray());
    }

    /** The names that have a key, in one database or in all, in order. */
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
                .orElseGet(this::unlistedDatabase);
    }

    void put(String name, Database database) {
        if (database.equals(unlistedDatabase())) {
            state.remove(DATABASE + canonical(name));
        } else {
            ByteWriter out = new ByteWriter().put(FORMAT_VERSION).putString(database.charset.name());
            state.put(
                    DATABASE + canonical(name),
                    out.put(database.absent ? 1 : 0)
                            .put(database.listed ? 1 : 0)
                            .toByteArray());
        }
    }

    void markAllDatabasesListed() {
        state.put(ALL_DATABASES_LISTED, FLAG);
    }

    boolean isTemporary(long threadId, TableId table) {
        return state.get(temporaryKey(threadId, table)).isPresent();
    }

    void putTemporary(long threadId, TableId table, boolean exists) {
        if (exists) {
            state.put(temporaryKey(threadId, table), FLAG);
        } else {
            state.remove(temporaryKey(threadId, table));
        }
    }

    private TableState unlisted(TableId table) {
        return database(table.database()).listed ? TableState.NoTable.ABSENT : TableState.NoTable.UNSURE;
    }

    private Database unlistedDatabase() {
        return state.get(ALL_DATABASES_LISTED).isPresent() ? Database.ABSENT : Database.UNSURE;
    }

    private Optional<ByteReader> read(String key) {
        return state.get(key).map(ByteReader::new).map(in -> {
            if (in.u8() != FORMAT_VERSION) {
                throw CisternException.fatal(
                        "The schema history is of a later format", "Use the release of Cistern that wrote it");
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
