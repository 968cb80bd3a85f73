package dev.cistern.reader.oceanbase.schema;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.mysql.sql.LoggedStatement;
import dev.cistern.mysql.sql.SchemaChange;
import dev.cistern.mysql.sql.SqlMode;
import dev.cistern.mysql.sql.StatementParser;
import dev.cistern.mysql.sql.TableChange;
import dev.cistern.reader.oceanbase.decode.LogMessage;
import dev.cistern.reader.oceanbase.decode.MessagePart;
import dev.cistern.support.capture.TableEventWriter;
import dev.cistern.support.sql.SqlTokens;
import dev.cistern.support.sql.TableStatement;
import dev.cistern.support.sql.UnloggedChanges;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Turns DDL messages into records. Only the capture thread uses an instance.
 *
 * <p>A statement may spell a table's name in another case than row messages do, or not name the table at all, as in
 * DROP DATABASE. The names of the tables that have had rows are therefore kept in the reader's state.
 */
public final class OceanBaseDdl {
    private static final String PREFIX = "table:";

    private final Capture capture;
    private final TableEventWriter events;
    private final boolean oracleMode;
    private final Set<TableId> tablesWithRows = new TreeSet<>(Comparator.comparing(SqlTokens::quote));
    private @Nullable TableId lastSeen;

    public OceanBaseDdl(Capture capture, boolean oracleMode) {
        this.capture = capture;
        this.oracleMode = oracleMode;
        events = new TableEventWriter(capture);
        ReaderState state = capture.state();
        for (String key : state.keys(PREFIX)) {
            tablesWithRows.add(
                    TableDefinition.decode(state.get(key).orElseThrow()).id());
        }
    }

    public void recordTableWithRows(TableId table) {
        if (!table.equals(lastSeen) && tablesWithRows.add(table)) {
            byte[] name = TableDefinition.nameOnly(table).encode();
            capture.state().put(PREFIX + SqlTokens.quote(table), name);
        }
        lastSeen = table;
    }

    public void apply(LogMessage message, ChangeSink records) {
        List<String> values = message.texts(MessagePart.NEW_VALUES);
        String sql = values.isEmpty() ? "" : values.get(0).strip();
        List<SchemaChange> changes = oracleMode
                ? parseOracleDdl(sql, message.database())
                : StatementParser.effectOf(LoggedStatement.of(message.database(), SqlMode.PLAIN, sql))
                        .changes();
        for (SchemaChange change : changes) {
            if (change instanceof SchemaChange.CreateTable create) {
                resolveName(create.table(), sql, records).ifPresent(table -> create(table, sql, records));
            } else if (change instanceof SchemaChange.CreateTableLike copy) {
                capture.lineage().tableDerived(copy.original(), copy.table());
                resolveName(copy.table(), sql, records).ifPresent(table -> create(table, sql, records));
            } else if (change instanceof SchemaChange.AlterTable alter) {
                resolveName(alter.table(), sql, records).ifPresent(table -> alter(table, alter, sql, records));
            } else if (change instanceof SchemaChange.Truncate truncate) {
                resolveName(truncate.table(), sql, records).ifPresent(table -> events.writeTruncate(table, records));
            } else if (change instanceof SchemaChange.DropTable drop) {
                resolveName(drop.table(), sql, records).ifPresent(table -> drop(table, sql, records));
            } else if (change instanceof SchemaChange.DropDatabase drop) {
                tablesWithRows.stream()
                        .filter(table -> table.database().equalsIgnoreCase(drop.name()))
                        .toList()
                        .forEach(table -> drop(table, sql, records));
            }
        }
    }

    private void create(TableId table, String sql, ChangeSink records) {
        events.writeDdl(
                table,
                TableDefinition.nameOnly(table),
                new ColumnChanges(Map.of(), List.of()),
                Optional.empty(),
                sql,
                records);
    }

    private void alter(TableId previousName, SchemaChange.AlterTable alter, String sql, ChangeSink records) {
        TableId table = alter.newName().equals(alter.table()) ? previousName : alter.newName();
        TableChange change = new TableChange(TableChange.Kind.REDEFINED, table, null, alter.edits());
        ColumnChanges columns = oracleMode ? TableStatement.columnChangesOf(sql) : change.columnChanges();
        Optional<String> unloggedChange =
                oracleMode ? UnloggedChanges.withUnknownDefaults(sql) : change.unloggedChange(false);
        events.writeDdl(previousName, TableDefinition.nameOnly(table), columns, unloggedChange, sql, records);
        if (!table.equals(previousName) && forget(previousName)) {
            recordTableWithRows(table);
        }
    }

    private void drop(TableId table, String sql, ChangeSink records) {
        events.writeDrop(table, sql, records);
        forget(table);
    }

    private boolean forget(TableId table) {
        lastSeen = null;
        capture.state().remove(PREFIX + SqlTokens.quote(table));
        return tablesWithRows.remove(table);
    }

    /**
     * Resolves a name in a statement to the spelling that row messages use. If the database is unknown, this writes a
     * gap for each table that the name may refer to, and returns empty.
     */
    private Optional<TableId> resolveName(TableId written, String sql, ChangeSink records) {
        List<TableId> candidates = tablesWithRows.stream()
                .filter(table -> table.table().equalsIgnoreCase(written.table()))
                .toList();
        if (written.database().isEmpty()) {
            candidates.forEach(table ->
                    events.writeGap(table, "The log does not say in which database this ran: " + sql, records));
            return Optional.empty();
        }
        if (oracleMode || tablesWithRows.contains(written)) {
            return Optional.of(written);
        }
        return candidates.stream()
                .filter(table -> table.database().equalsIgnoreCase(written.database()))
                .findFirst()
                .or(() -> Optional.of(written));
    }

    private static List<SchemaChange> parseOracleDdl(String sql, String database) {
        SqlTokens tokens = new SqlTokens(sql);
        if (tokens.takePhrase("DROP", "USER")) {
            return List.of(new SchemaChange.DropDatabase(tokens.next()));
        }
        TableStatement head = TableStatement.read(tokens).orElse(null);
        if (head == null) {
            return List.of();
        }
        TableId table = TableId.of(head.schema().isEmpty() ? database : head.schema(), head.table());
        TableId newName = TableId.of(table.database(), head.newName());

        SchemaChange change = switch (head.verb()) {
            case CREATE -> new SchemaChange.CreateTable(table, false, List.of());
            case ALTER -> new SchemaChange.AlterTable(table, false, newName, List.of());
            case DROP -> new SchemaChange.DropTable(table);
            case TRUNCATE -> new SchemaChange.Truncate(table);
        };
        return List.of(change);
    }
}
