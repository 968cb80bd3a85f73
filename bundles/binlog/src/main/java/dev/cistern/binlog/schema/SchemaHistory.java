package dev.cistern.binlog.schema;

import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.binlog.event.Dialect;
import dev.cistern.binlog.event.Query;
import dev.cistern.binlog.sql.Change;
import dev.cistern.binlog.sql.Edit;
import dev.cistern.binlog.sql.Effect;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.text.MySqlCharset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every table's definition at the reader's place in the log: a baseline, and then what the log's DDL does to it. */
public final class SchemaHistory {
    private static final Knowledge OLDER = new Knowledge.Unknown("its CREATE TABLE is not in the log that was read");

    private final StoredSchemas stored;

    /** The flag is the server's {@code lower_case_table_names}. */
    public SchemaHistory(ReaderState state, boolean ignoresCase) {
        stored = new StoredSchemas(state, ignoresCase);
    }

    /** A name as the server's row events spell it. */
    public TableId canonical(TableId table) {
        return stored.canonical(table);
    }

    public Knowledge of(TableId table) {
        return stored.table(table);
    }

    /** Takes a definition that is known to hold here. */
    public void learn(TableId table, Knowledge knowledge) {
        stored.put(table, knowledge);
    }

    /** Starts from all of a server's definitions, apart from those that DDL has touched since this place in its log. */
    public void takeBaseline(Definitions catalogue, Redefinitions since) {
        stored.markAllDatabasesListed();
        catalogue
                .databases()
                .forEach((name, charset) -> stored.put(
                        name,
                        new StoredSchemas.Database(
                                charset, false, !catalogue.partial().contains(name))));
        for (String name : since.databases()) {
            stored.put(
                    name,
                    new StoredSchemas.Database(
                            MySqlCharset.UNKNOWN,
                            false,
                            !since.drops(name) && !catalogue.partial().contains(name)));
        }
        catalogue.tables().forEach((table, knowledge) -> {
            if (since.of(table).isEmpty()) {
                stored.put(table, knowledge);
            }
        });
        since.tables().forEach(table -> stored.put(table, Knowledge.NoTable.UNSURE));
    }

    /** Gives up what is known of the names that DDL touched in a part of the log that is skipped. */
    public void forget(Redefinitions skipped) {
        skipped.databases().forEach(name -> stored.put(name, StoredSchemas.Database.UNSURE));
        Stream.concat(
                        stored.names(null).stream()
                                .filter(table -> skipped.of(table).isPresent()),
                        skipped.tables().stream())
                .forEach(table -> stored.put(table, Knowledge.NoTable.UNSURE));
    }

    /** Whether a name in a statement means a temporary table of its connection. */
    public boolean isTemporary(Query query, TableId table) {
        return query.threadSpecific() && stored.isTemporary(query.threadId(), table);
    }

    /**
     * Follows a statement, and returns what it did to which tables.
     *
     * @param rewritten whether the server wrote the text itself, as for a CREATE with a query
     */
    public List<TableChange> follow(Query query, Effect effect, boolean rewritten) {
        List<TableChange> result = new ArrayList<>();
        for (Change change : effect.changes()) {
            if (change instanceof Change.CreateTable create) {
                create(
                        query,
                        create.table(),
                        create.ifAbsent(),
                        () -> created(create, query.dialect(), rewritten),
                        result);
            } else if (change instanceof Change.CopyTable copy) {
                Knowledge original = isTemporary(query, copy.original()) ? OLDER : asTable(of(copy.original()));
                create(query, copy.table(), copy.ifAbsent(), () -> original, result);
            } else if (change instanceof Change.AlterTable alter) {
                alter(query, alter, result);
            } else if (change instanceof Change.DropTable drop) {
                drop(drop.table(), true, result);
            } else if (change instanceof Change.Truncate truncate) {
                if (!isTemporary(query, truncate.table())) {
                    result.add(changed(TableChange.Kind.TRUNCATED, truncate.table()));
                }
            } else if (change instanceof Change.OtherObject other) {
                // IF EXISTS and IF NOT EXISTS leave a table of that name alone.
                if (of(other.name()) instanceof Knowledge.NoTable) {
                    stored.put(
                            other.name(),
                            other.exists() ? Knowledge.NoTable.VIEW_OR_SEQUENCE : Knowledge.NoTable.ABSENT);
                }
            } else if (change instanceof Change.Temporary temporary) {
                stored.putTemporary(query.threadId(), temporary.table(), temporary.exists());
            } else {
                changeDatabase(query, change, result);
            }
        }
        return result;
    }

    Map<TableId, Knowledge> all() {
        return stored.names(null).stream().collect(Collectors.toMap(Function.identity(), this::of));
    }

    private void create(
            Query query, TableId table, boolean ifAbsent, Supplier<Knowledge> made, List<TableChange> result) {
        Knowledge before = of(table);
        // With IF NOT EXISTS it is logged even if it did nothing.
        if (!ifAbsent || query.changedDictionary() || before == Knowledge.NoTable.ABSENT) {
            stored.put(table, made.get());
        } else if (before == Knowledge.NoTable.UNSURE) {
            stored.put(
                    table,
                    new Knowledge.Unknown("the log does not tell whether its CREATE TABLE IF NOT EXISTS made it"));
        } else {
            return;
        }
        result.add(changed(TableChange.Kind.REDEFINED, table));
    }

    private Knowledge created(Change.CreateTable create, Dialect dialect, boolean rewritten) {
        MySqlCharset charset = stored.database(create.table().database()).charset();
        Knowledge made = Alteration.apply(TableLayout.empty(create.table(), charset), create.edits(), charset, dialect);
        return rewritten && made instanceof Knowledge.Known known
                ? new Knowledge.Known(PrintedLabels.doubt(known.layout()))
                : made;
    }

    private void alter(Query query, Change.AlterTable alter, List<TableChange> result) {
        TableId former = canonical(alter.table());
        TableId table = canonical(alter.newName());
        if (isTemporary(query, former)) {
            stored.putTemporary(query.threadId(), former, false);
            stored.putTemporary(query.threadId(), table, true);
            return;
        }
        Knowledge before = of(former);
        if (before == Knowledge.NoTable.ABSENT && alter.ifPresent()) {
            return;
        }
        boolean renamed = !table.equals(former);
        if (renamed) {
            stored.put(former, Knowledge.NoTable.ABSENT);
        }
        if (before == Knowledge.NoTable.VIEW_OR_SEQUENCE) {
            stored.put(table, before);
            return;
        }
        MySqlCharset charset = stored.database(former.database()).charset();
        stored.put(
                table,
                before instanceof Knowledge.Known known
                        ? Alteration.apply(known.layout(), alter.edits(), charset, query.dialect())
                        : asTable(before));
        TableChange.Kind kind = renamed || alter.edits().stream().anyMatch(Edit::redefines)
                ? TableChange.Kind.REDEFINED
                : TableChange.Kind.TUNED;
        result.add(new TableChange(
                alter.edits().contains(Edit.Plain.MOVE_ROWS) ? TableChange.Kind.ROWS_MOVED : kind,
                table,
                renamed ? former : null,
                alter.edits()));
    }

    /** A name of which nothing is known counts as a table only if the statement named it. */
    private void drop(TableId table, boolean named, List<TableChange> result) {
        Knowledge before = of(table);
        if (!(before instanceof Knowledge.NoTable) || (named && before == Knowledge.NoTable.UNSURE)) {
            result.add(changed(TableChange.Kind.DROPPED, table));
        }
        stored.put(table, Knowledge.NoTable.ABSENT);
    }

    private void changeDatabase(Query query, Change change, List<TableChange> result) {
        if (change instanceof Change.DropDatabase drop) {
            stored.put(drop.name(), StoredSchemas.Database.ABSENT);
            stored.names(drop.name()).forEach(table -> drop(table, false, result));
        } else if (change instanceof Change.AlterDatabase alter) {
            stored.put(
                    alter.name(),
                    new StoredSchemas.Database(
                            alter.charset(),
                            false,
                            stored.database(alter.name()).listed()));
        } else if (change instanceof Change.CreateDatabase create
                && (!create.ifAbsent()
                        || query.changedDictionary()
                        || stored.database(create.name()).absent())) {
            stored.put(create.name(), new StoredSchemas.Database(create.charset(), false, true));
            stored.names(create.name()).forEach(table -> stored.put(table, Knowledge.NoTable.ABSENT));
        }
    }

    private TableChange changed(TableChange.Kind kind, TableId table) {
        return new TableChange(kind, canonical(table), null, List.of());
    }

    /** What is known of a name that DDL has just shown to be a table's. */
    private static Knowledge asTable(Knowledge knowledge) {
        return knowledge instanceof Knowledge.NoTable ? OLDER : knowledge;
    }
}
