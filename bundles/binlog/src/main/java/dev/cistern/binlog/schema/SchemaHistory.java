package dev.cistern.binlog.schema;

import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.binlog.schema.TableState.NoTable;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.sql.LoggedStatement;
import dev.cistern.mysql.sql.SchemaChange;
import dev.cistern.mysql.sql.SqlMode;
import dev.cistern.mysql.sql.StatementEffect;
import dev.cistern.mysql.sql.TableChange;
import dev.cistern.mysql.sql.TableChange.Kind;
import dev.cistern.mysql.sql.TableEdit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Tracks every table's definition at the reader's current binlog position, by applying logged DDL to a baseline. The
 * definitions are kept in the reader's state, so they become durable together with the position. Not thread-safe.
 */
public final class SchemaHistory {
    /** The state of a table that was created before the part of the log that has been read. */
    static final TableState.Unknown CREATED_EARLIER =
            new TableState.Unknown("its CREATE TABLE is not in the log that was read");

    private final SchemaStore store;

    /**
     * Opens the history in a reader's state.
     *
     * @param ignoresCase whether the server's {@code lower_case_table_names} is set
     */
    public SchemaHistory(ReaderState state, boolean ignoresCase) {
        store = new SchemaStore(state, ignoresCase);
    }

    /** Returns a table name as the server's row events spell it. */
    public TableId canonical(TableId table) {
        return store.canonical(table);
    }

    public TableState stateOf(TableId table) {
        return store.table(table);
    }

    /** Stores a definition that is known to be valid at the current position. */
    public void put(TableId table, TableState state) {
        store.put(table, state);
    }

    /**
     * Starts the history from a server's definitions. A table that DDL changed after the current position is marked as
     * unknown, because the baseline shows its later definition.
     */
    public void loadBaseline(SchemaBaseline baseline, DdlTargets laterDdl) {
        store.markAllDatabasesListed();
        Set<String> partial = baseline.partialDatabases();
        baseline.databases().forEach((name, charset) -> putDatabase(name, charset, !partial.contains(name)));
        for (String name : laterDdl.databases()) {
            putDatabase(name, MySqlCharset.UNKNOWN, !laterDdl.dropsDatabase(name) && !partial.contains(name));
        }
        baseline.tables().forEach((table, state) -> {
            if (laterDdl.lastChangeOf(table).isEmpty()) {
                store.put(table, state);
            }
        });
        laterDdl.tables().forEach(table -> store.put(table, NoTable.UNSURE));
    }

    /** Discards the definitions that DDL changed in a skipped part of the binlog. */
    public void invalidate(DdlTargets skipped) {
        skipped.databases().forEach(name -> store.put(name, SchemaStore.Database.UNSURE));
        for (TableId table : store.names(null)) {
            skipped.lastChangeOf(table).ifPresent(ddl -> store.put(table, NoTable.UNSURE));
        }
        skipped.tables().forEach(table -> store.put(table, NoTable.UNSURE));
    }

    /** Whether a table name in a statement refers to a temporary table of the statement's session. */
    public boolean isTemporary(LoggedStatement query, TableId table) {
        return query.threadSpecific() && store.isTemporary(query.threadId(), table);
    }

    /**
     * Applies a statement to the history, and returns its effect on each table.
     *
     * @param serverGenerated whether the server generated the text, as it does for CREATE TABLE ... SELECT. See
     *     {@link LossyLabels}.
     */
    public List<TableChange> apply(LoggedStatement query, StatementEffect effect, boolean serverGenerated) {
        List<TableChange> result = new ArrayList<>();
        for (SchemaChange change : effect.changes()) {
            if (change instanceof SchemaChange.CreateTable create) {
                Supplier<TableState> created = () -> stateAfterCreate(create, query.sqlMode(), serverGenerated);
                create(query, create.table(), create.ifNotExists(), created, result);
            } else if (change instanceof SchemaChange.CreateTableLike copy) {
                TableState original =
                        isTemporary(query, copy.original()) ? CREATED_EARLIER : asTable(stateOf(copy.original()));
                create(query, copy.table(), copy.ifNotExists(), () -> original, result);
            } else if (change instanceof SchemaChange.AlterTable alter) {
                alter(query, alter, result);
            } else if (change instanceof SchemaChange.DropTable drop) {
                // The statement names the table, so a name of which nothing is known is taken for a table too.
                if (stateOf(drop.table()) == NoTable.UNSURE) {
                    result.add(tableChange(Kind.DROPPED, drop.table()));
                }
                drop(drop.table(), result);
            } else if (change instanceof SchemaChange.Truncate truncate) {
                if (!isTemporary(query, truncate.table())) {
                    result.add(tableChange(Kind.TRUNCATED, truncate.table()));
                }
            } else if (change instanceof SchemaChange.ViewOrSequence other) {
                // With IF EXISTS or IF NOT EXISTS, the statement is logged but does not affect a table of the same
                // name.
                if (stateOf(other.name()) instanceof NoTable) {
                    store.put(other.name(), other.exists() ? NoTable.VIEW_OR_SEQUENCE : NoTable.ABSENT);
                }
            } else if (change instanceof SchemaChange.TemporaryTable temporary) {
                if (temporary.exists()) {
                    store.addTemporary(query.threadId(), temporary.table());
                } else {
                    store.removeTemporary(query.threadId(), temporary.table());
                }
            } else {
                changeDatabase(query, change, result);
            }
        }
        return result;
    }

    Map<TableId, TableState> all() {
        return store.names(null).stream().collect(Collectors.toMap(Function.identity(), this::stateOf));
    }

    private void create(
            LoggedStatement query,
            TableId table,
            boolean ifNotExists,
            Supplier<TableState> newState,
            List<TableChange> result) {
        TableState before = stateOf(table);
        // CREATE TABLE IF NOT EXISTS is logged even if the table already existed.
        if (!ifNotExists || query.changedDictionary() || before == NoTable.ABSENT) {
            store.put(table, newState.get());
        } else if (before == NoTable.UNSURE) {
            String reason = "the log does not tell whether its CREATE TABLE IF NOT EXISTS created it";
            store.put(table, new TableState.Unknown(reason));
        } else {
            return;
        }
        result.add(tableChange(Kind.REDEFINED, table));
    }

    private TableState stateAfterCreate(SchemaChange.CreateTable create, SqlMode sqlMode, boolean serverGenerated) {
        MySqlCharset charset = store.database(create.table().database()).charset();
        TableState newState =
                TableAlteration.apply(TableLayout.empty(create.table(), charset), create.edits(), charset, sqlMode);
        return serverGenerated && newState instanceof TableState.Known known
                ? new TableState.Known(LossyLabels.markUnconfirmed(known.layout()))
                : newState;
    }

    private void alter(LoggedStatement query, SchemaChange.AlterTable alter, List<TableChange> result) {
        TableId previousName = canonical(alter.table());
        TableId table = canonical(alter.newName());
        if (isTemporary(query, previousName)) {
            store.removeTemporary(query.threadId(), previousName);
            store.addTemporary(query.threadId(), table);
            return;
        }
        TableState before = stateOf(previousName);
        if (before == NoTable.ABSENT && alter.ifExists()) {
            return;
        }
        boolean renamed = !table.equals(previousName);
        if (renamed) {
            store.put(previousName, NoTable.ABSENT);
        }
        if (before == NoTable.VIEW_OR_SEQUENCE) {
            store.put(table, before);
            return;
        }
        MySqlCharset charset = store.database(previousName.database()).charset();
        TableState after = before instanceof TableState.Known known
                ? TableAlteration.apply(known.layout(), alter.edits(), charset, query.sqlMode())
                : asTable(before);
        store.put(table, after);
        Kind kind = renamed || alter.edits().stream().anyMatch(TableEdit::redefines) ? Kind.REDEFINED : Kind.TUNED;
        boolean movesRows = alter.edits().contains(TableEdit.Simple.MOVE_ROWS);
        result.add(new TableChange(
                movesRows ? Kind.ROWS_MOVED : kind, table, renamed ? previousName : null, alter.edits()));
    }

    private void drop(TableId table, List<TableChange> result) {
        if (!(stateOf(table) instanceof NoTable)) {
            result.add(tableChange(Kind.DROPPED, table));
        }
        store.put(table, NoTable.ABSENT);
    }

    private void changeDatabase(LoggedStatement query, SchemaChange change, List<TableChange> result) {
        if (change instanceof SchemaChange.DropDatabase drop) {
            store.put(drop.name(), SchemaStore.Database.ABSENT);
            store.names(drop.name()).forEach(table -> drop(table, result));
        } else if (change instanceof SchemaChange.AlterDatabase alter) {
            putDatabase(
                    alter.name(), alter.charset(), store.database(alter.name()).allTablesListed());
        } else if (change instanceof SchemaChange.CreateDatabase create
                && (!create.ifNotExists()
                        || query.changedDictionary()
                        || store.database(create.name()).absent())) {
            putDatabase(create.name(), create.charset(), true);
            store.names(create.name()).forEach(table -> store.put(table, NoTable.ABSENT));
        }
    }

    private void putDatabase(String name, MySqlCharset charset, boolean allTablesListed) {
        store.put(name, new SchemaStore.Database(charset, false, allTablesListed));
    }

    private TableChange tableChange(Kind kind, TableId table) {
        return new TableChange(kind, canonical(table), null, List.of());
    }

    /** Returns the state of a name that DDL has just shown to be a table. */
    private static TableState asTable(TableState state) {
        return state instanceof NoTable ? CREATED_EARLIER : state;
    }
}
