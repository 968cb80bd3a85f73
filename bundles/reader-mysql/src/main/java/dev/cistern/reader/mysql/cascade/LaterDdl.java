package dev.cistern.reader.mysql.cascade;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.cursor.StatementLookahead;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.mysql.sql.ForeignKeyClause;
import dev.cistern.mysql.sql.LoggedStatement;
import dev.cistern.mysql.sql.SchemaChange;
import dev.cistern.mysql.sql.TableChange;
import dev.cistern.mysql.sql.TableEdit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The DDL between the reader's position and the end of the binlog that concerns foreign keys. If a table has none, its
 * foreign keys in the catalogue are those at the reader's position. Not thread-safe.
 */
final class LaterDdl {
    private final StatementLookahead statements;
    private final UnaryOperator<TableId> canonical;

    /** The last DDL that may change each table's own foreign keys. An empty table name stands for a whole database. */
    private final Map<TableId, BinlogOffset> changes = new HashMap<>();

    /** The last DDL that renames each table or its columns, which changes the foreign keys that refer to the table. */
    private final Map<TableId, BinlogOffset> renames = new HashMap<>();

    /** The tables that are created in the scanned part, and the older ones that lose a foreign key there. */
    private final Set<TableId> created = new HashSet<>();

    private final Set<TableId> losingKeys = new HashSet<>();

    LaterDdl(StatementLookahead statements, UnaryOperator<TableId> canonical) {
        this.statements = statements;
        this.canonical = canonical;
    }

    /** A new column counts only if it is generated, since it may be computed from a referencing column. */
    static boolean changesForeignKeys(LoggedStatement query, List<TableEdit> edits) {
        return ForeignKeyClause.mayBeChangedBy(query)
                || edits.stream()
                        .anyMatch(edit -> edit instanceof TableEdit.Unparsed
                                || (edit instanceof TableEdit.DefineColumn define
                                        && (define.previousName() != null
                                                || define.column().generated())));
    }

    void scanToEnd() {
        statements.scanToEnd((statement, at) ->
                statement.effect().changes().forEach(change -> record(statement.query(), change, at)));
    }

    /** Whether the scanned DDL that is still ahead may change a table's foreign keys, which are the given ones. */
    boolean mayChange(TableId table, List<ForeignKey> keys) {
        return statements.isAhead(changes.get(table))
                || statements.isAhead(changes.get(TableId.of(table.database(), "")))
                || keys.stream().anyMatch(key -> statements.isAhead(renames.get(key.parent())));
    }

    /** The tables that may have had a foreign key at the start of the scan which the catalogue no longer shows. */
    Set<TableId> olderTablesLosingKeys() {
        return losingKeys;
    }

    private void record(LoggedStatement query, SchemaChange change, BinlogOffset at) {
        if (change instanceof SchemaChange.AlterTable alter) {
            boolean renamed = !alter.table().equals(alter.newName())
                    || !new TableChange(TableChange.Kind.REDEFINED, alter.table(), null, alter.edits())
                            .columnChanges()
                            .renamed()
                            .isEmpty();
            if (ForeignKeyClause.mayBeDroppedBy(query) && !created.contains(canonical.apply(alter.table()))) {
                losingKeys.add(canonical.apply(alter.table()));
            }
            if (created.contains(canonical.apply(alter.table()))) {
                created.add(canonical.apply(alter.newName()));
            }
            for (TableId name : List.of(alter.table(), alter.newName())) {
                if (renamed) {
                    renames.put(canonical.apply(name), at);
                }
                if (renamed || changesForeignKeys(query, alter.edits())) {
                    changes.put(canonical.apply(name), at);
                }
            }
        } else if (change instanceof SchemaChange.CreateTable create && !create.ifNotExists()) {
            changes.put(canonical.apply(create.table()), at);
            created.add(canonical.apply(create.table()));
        } else if (change instanceof SchemaChange.DropTable drop) {
            changes.put(canonical.apply(drop.table()), at);
        } else if (change instanceof SchemaChange.DropDatabase drop) {
            changes.put(canonical.apply(TableId.of(drop.name(), "")), at);
        }
    }
}
