package dev.cistern.reader.mysql.schema;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.binlog.row.RowDecoder;
import dev.cistern.binlog.sql.Effect;
import dev.cistern.binlog.sql.TableChange;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.reader.mysql.server.Server;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The layout of every user table at the reader's position, kept in the reader's state. It starts as the catalogue.
 * DDL makes a table's layout unknown, and its next row finds it again: in the event's own metadata if that is full,
 * else in the catalogue if the log shows no DDL on the table since that row. Failing both, the store stops.
 */
public final class TableLayouts {
    private static final String KEY_PREFIX = "table\0";
    /** The table exists, and its layout is not known. */
    private static final byte[] UNKNOWN = {};

    private static final String REMEDY =
            "Run SET PERSIST binlog_row_metadata = 'FULL' so that rows name their own columns;"
                    + " then exclude the table and start the store, or create a new store";

    private final Server server;
    private final ReaderState state;
    private final boolean ignoresCase;
    private final LaterDdl laterDdl;

    public TableLayouts(Server server, ReaderState state, boolean ignoresCase) {
        this.server = server;
        this.state = state;
        this.ignoresCase = ignoresCase;
        laterDdl = new LaterDdl(server, this::canonical);
    }

    /** A name as the server's row events spell it. */
    public TableId canonical(TableId table) {
        return ignoresCase
                ? TableId.of(
                        table.database().toLowerCase(Locale.ROOT), table.table().toLowerCase(Locale.ROOT))
                : table;
    }

    /** Reads the catalogue for a new store. Its layouts count only for one that starts at a recent end of the log. */
    public void takeBaseline(@Nullable LogPoint recentEnd) {
        List<TableLayout> layouts = server.ask(Catalogue::userTables);
        if (recentEnd != null) {
            laterDdl.scanFrom(recentEnd);
        }
        for (TableLayout layout : layouts) {
            TableId table = layout.definition().id();
            boolean valid =
                    recentEnd != null && laterDdl.redefinition(table, recentEnd).isEmpty();
            state.put(key(table), valid ? layout.encode() : UNKNOWN);
        }
    }

    /** The layout under which the rows after a map were written. */
    public TableLayout layoutAt(TableMap map, LogPoint point) {
        Optional<TableLayout> known =
                known(map.table()).filter(layout -> layout.misfit(map).isEmpty());
        if (known.isPresent()) {
            return known.get();
        }
        TableLayout found = map.metadata().isFull() ? TableLayout.describedBy(map) : lookUp(map, point);
        state.put(key(map.table()), found.encode());
        return found;
    }

    /** The true labels of a table's ENUM and SET columns. */
    public RowDecoder.Labels labelsOf(TableMap map, TableLayout layout) {
        return map.metadata().isFull() ? RowDecoder.Labels.DECLARED : new CatalogueLabels(server, layout);
    }

    /** Follows a statement, and returns what it did to which tables. */
    public List<TableChange> apply(Effect effect) {
        List<TableChange> changes = changesOf(effect);
        for (TableChange change : changes) {
            TableId table = change.table();
            TableId former = change.formerName();
            if (change.kind() == TableChange.Kind.DROPPED) {
                state.remove(key(table));
            } else if (change.kind() == TableChange.Kind.RESHAPED) {
                state.put(key(table), UNKNOWN);
            } else if (former != null || state.get(key(table)).isEmpty()) {
                Optional<TableLayout> kept = former == null ? Optional.empty() : known(former);
                state.put(
                        key(table),
                        kept.map(layout -> layout.renamedTo(table).encode()).orElse(UNKNOWN));
            }
            if (former != null && !former.equals(table)) {
                state.remove(key(former));
            }
        }
        return changes;
    }

    private List<TableChange> changesOf(Effect effect) {
        if (effect instanceof Effect.DropDatabase drop) {
            TableId database = canonical(TableId.of(drop.name(), ""));
            String prefix = key(database);
            return state.keys().stream()
                    .filter(key -> key.startsWith(prefix))
                    .sorted()
                    .map(key -> TableId.of(database.database(), key.substring(prefix.length())))
                    .map(table -> new TableChange(TableChange.Kind.DROPPED, table, null))
                    .toList();
        }
        List<TableChange> changes = effect instanceof Effect.Ddl ddl ? ddl.changes() : List.of();
        return changes.stream().map(this::canonicalChange).toList();
    }

    private TableChange canonicalChange(TableChange change) {
        TableId former = change.formerName();
        return new TableChange(change.kind(), canonical(change.table()), former == null ? null : canonical(former));
    }

    private TableLayout lookUp(TableMap map, LogPoint point) {
        TableId table = map.table();
        Optional<TableLayout> today = server.ask(connection -> Catalogue.table(connection, table));
        laterDdl.scanFrom(point);
        String unknown = "The columns that " + table + " had at this point are not known: ";
        laterDdl.redefinition(table, point).ifPresent(later -> {
            throw CisternException.fatal(unknown + "DDL at " + later + " changed it before capture got here", REMEDY);
        });
        TableLayout layout =
                today.orElseThrow(() -> CisternException.fatal(unknown + "it was dropped outside the binlog", REMEDY));
        layout.misfit(map).ifPresent(misfit -> {
            throw CisternException.fatal(unknown + misfit + ", so it was changed outside the binlog", REMEDY);
        });
        return layout;
    }

    private Optional<TableLayout> known(TableId table) {
        return state.get(key(table)).filter(stored -> stored.length > 0).map(TableLayout::decode);
    }

    private String key(TableId table) {
        TableId name = canonical(table);
        return KEY_PREFIX + name.database() + "\0" + name.table();
    }
}
