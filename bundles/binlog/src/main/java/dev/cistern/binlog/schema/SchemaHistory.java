package dev.cistern.binlog.schema;

import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.sql.LoggedStatement;
import dev.cistern.mysql.sql.SchemaChange;
import dev.cistern.mysql.sql.SqlMode;
import dev.cistern.mysql.sql.StatementEffect;
import dev.cistern.mysql.sql.TableChange;
import dev.cistern.mysql.sql.TableEdit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every table's definition at the reader's place in the log: a baseline, and then what the log's DDL does to it. */
public final class SchemaHistory {
    private static final TableState OLDER = new TableState.Unknown("its CREATE TABLE is not in the log that was read");

    private final SchemaStore stored;

    /** The flag is the server's {@code lower_case_table_names}. */
    public SchemaHistory(ReaderState state, boolean ignoresCase) {
        stored = new SchemaStore(state, ignoresCase);
    }

    /** A name as the server's row events spell it. */
    public TableId canonical(TableId table) {
        return stored.canonical(table);
    }

    public TableState of(TableId table) {
        return stored.table(table);
    }

    /** Takes a definition that is known to hold here. */
    public void learn(TableId table, TableState knowledge) {
        stored.put(table, knowledge);
    }

    /** Starts from all of a server's definitions, apart from those that DDL has touched since this place in its log. */
    public void takeBaseline(SchemaBaseline catalogue, DdlTargets since) {
        stored.markAllDatabasesListed();
        catalogue
                .databases()
                .forEach((name, charset) -> stored.put(
                        name,
                        new SchemaStore.Database(
                                charset, false, !catalogue.partial().contains(name))));
        for (String name : since.databases()) {
            stored.put(
                    name,
                    new SchemaStore.Database(
                            MySqlCharset.UNKNOWN,
                            false,
                            !since.drops(name) && !catalogue.partial().contains(name)));
        }
        catalogue.tables().forEach((table, knowledge) -> {
            if (since.of(table).isEmpty()) {
                stored.put(table, knowledge);
            }
        });
        since.tables().forEach(table -> stored.put(table, TableState.NoTable.UNSURE));
    }

    /** Gives up what is known of the names that DDL touched in a part of the log that is skipped. */
    public void forget(DdlTargets skipped) {
        skipped.databases().forEach(name -> stored.put(name, SchemaStore.Database.UNSURE));
        Stream.concat(
                        stored.names(null).stream()
                                .filter(table -> skipped.of(table).isPresent()),
                        skipped.tables().stream())
                .forEach(table -> stored.put(table, TableState.NoTable.UNSURE));
    }

    /** Whether a name in a statement means a temporary table of its connection. */
    public boolean isTemporary(LoggedStatement query, TableId table) {
        return query.threadSpecific() && stored.isTemporary(query.threadId(), table);
    }

    /**
     * Follows a statement, and returns what it did to which tables.
     *
     * @param rewritten whether the server wrote the text itself, as for a CREATE with a query
     */
    public List<TableChange> follow(LoggedStatement query, StatementEffect effect, boolean rewritten) {
        List<TableChange> result = new ArrayList<>();
        for (SchemaChange change : effect.changes()) {
            if (change instanceof SchemaChange.CreateTable create) {
                create(
                        query,
                        create.table(),
                        create.ifAbsent(),
                        () -> created(create, query.dialect(), rewritten),
                        result);
            } else if (change instanceof SchemaChange.CopyTable copy) {
                TableState original = isTemporary(query, copy.original()) ? OLDER : asTable(of(copy.original()));
                create(query, copy.table(), copy.ifAbsent(), () -> original, result);
            } else if (change instanceof SchemaChange.AlterTable alter) {
                alter(query, alter, result);
            } else if (change instanceof SchemaChange.DropTable drop) {
                drop(drop.table(), true, result);
            } else if (change instanceof SchemaChange.Truncate truncate) {
                if (!isTemporary(query, truncate.table())) {
                    result.add(changed(TableChange.Kind.TRUNCATED, truncate.table()));
                }
            } else if (change instanceof SchemaChange.OtherObject other) {
                // IF EXISTS and IF NOT EXISTS leave a table of that name alone.
                if (of(other.name()) instanceof TableState.NoTable) {
                    stored.put(
                            other.name(),
                            other.exists() ? TableState.NoTable.VIEW_OR_SEQUENCE : TableState.NoTable.ABSENT);
                }
            } else if (change instanceof SchemaChange.Temporary temporary) {
                stored.putTemporary(query.threadId(), temporary.table(), temporary.exists());
            } else {
                changeDatabase(query, change, result);
            }
        }
        return result;
    }

    Map<TableId, TableState> all() {
        return stored.names(null).stream().collect(Collectors.toMap(Function.identity(), this::of));
    }

    private void create(
            LoggedStatement query,
            TableId table,
            boolean ifAbsent,
            Supplier<TableState> made,
            List<TableChange> result) {
        TableState before = of(table);
        // With IF NOT EXISTS it is logged even if it did nothing.
        if (!ifAbsent || query.changedDictionary() || before == TableState.NoTable.ABSENT) {
            stored.put(table, made.get());
        } else if (before == TableState.NoTable.UNSURE) {
            stored.put(
                    table,
                    new TableState.Unknown("the log does not tell whether its CREATE TABLE IF NOT EXISTS made it"));
        } else {
            return;
        }
        result.add(changed(TableChange.Kind.REDEFINED, table));
    }

    private TableState created(SchemaChange.CreateTable create, SqlMode dialect, boolean rewritten) {
        MySqlCharset charset = stored.database(create.table().database()).charset();
        TableState made =
                TableAlteration.apply(TableLayout.empty(create.table(), charset), create.edits(), charset, dialect);
        return rewritten && made instanceof TableState.Known known
                ? new TableState.Known(LossyLabels.doubt(known.layout()))
                : made;
    }

    private void alter(LoggedStatement query, SchemaChange.AlterTable alter, List<TableChange> result) {
        TableId former = canonical(alter.table());
        TableId table = canonical(alter.newName());
        if (isTemporary(query, former)) {
            stored.putTemporary(query.threadId(), former, false);
            stored.putTemporary(query.threadId(), table, true);
            return;
        }
        TableState before = of(former);
        if (before == TableState.NoTable.ABSENT && alter.ifPresent()) {
            return;
        }
        boolean renamed = !table.equals(former);
        if (renamed) {
            stored.put(former, TableState.NoTable.ABSENT);
        }
        if (before == TableState.NoTable.VIEW_OR_SEQUENCE) {
            stored.put(table, before);
            return;
        }
        MySqlCharset charset = stored.database(former.database()).charset();
        stored.put(
                table,
                before instanceof TableState.Known known
                        ? TableAlteration.apply(known.layout(), alter.edits(), charset, query.dialect())
                        : asTable(before));
        TableChange.Kind kind = renamed || alter.edits().stream().anyMatch(TableEdit::redefines)
                ? TableChange.Kind.REDEFINED
                : TableChange.Kind.TUNED;
        result.add(new TableChange(
                alter.edits().contains(TableEdit.Plain.MOVE_ROWS) ? TableChange.Kind.ROWS_MOVED : kind,
                table,
                renamed ? former : null,
                alter.edits()));
    }

    /** A name of which nothing is known counts as a table only if the statement named it. */
    private void drop(TableId table, boolean named, List<TableChange> result) {
        TableState before = of(table);
        if (!(before instanceof TableState.NoTable) || (named && before == TableState.NoTable.UNSURE)) {
            result.add(changed(TableChange.Kind.DROPPED, table));
        }
        stored.put(table, TableState.NoTable.ABSENT);
    }

    private void changeDatabase(LoggedStatement query, SchemaChange change, List<TableChange> result) {
        if (change instanceof SchemaChange.DropDatabase drop) {
            stored.put(drop.name(), SchemaStore.Database.ABSENT);
            stored.names(drop.name()).forEach(table -> drop(table, false, result));
        } else if (change instanceof SchemaChange.AlterDatabase alter) {
            stored.put(
                    alter.name(),
                    new SchemaStore.Database(
                            alter.charset(),
                            false,
                            stored.database(alter.name()).listed()));
        } else if (change instanceof SchemaChange.CreateDatabase create
                && (!create.ifAbsent()
                        || query.changedDictionary()
                        || stored.database(create.name()).absent())) {
            stored.put(create.name(), new SchemaStore.Database(create.charset(), false, true));
            stored.names(create.name()).forEach(table -> stored.put(table, TableState.NoTable.ABSENT));
        }
    }

    private TableChange changed(TableChange.Kind kind, TableId table) {
        return new TableChange(kind, canonical(table), null, List.of());
    }

    /** What is known of a name that DDL has just shown to be a table's. */
    private static TableState asTable(TableState knowledge) {
        return knowledge instanceof TableState.NoTable ? OLDER : knowledge;
    }
}
