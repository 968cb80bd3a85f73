package dev.cistern.reader.oceanbase.changes;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.binlog.event.Dialect;
import dev.cistern.binlog.event.Query;
import dev.cistern.binlog.schema.TableChange;
import dev.cistern.binlog.sql.Change;
import dev.cistern.binlog.sql.Edit;
import dev.cistern.binlog.sql.Statements;
import dev.cistern.reader.oceanbase.message.Message;
import dev.cistern.reader.oceanbase.message.Part;
import dev.cistern.support.capture.Notices;
import dev.cistern.support.sql.SqlTokens;
import dev.cistern.support.sql.TableStatement;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Writes the records of DDL. It remembers which tables have had rows, since a statement may not name them as rows do. */
final class Ddl {
    private static final String PREFIX = "table:";

    private final Capture capture;
    private final Notices notices;
    private final boolean oracleMode;
    private final Set<TableId> seen = new TreeSet<>(Comparator.comparing(SqlTokens::quote));
    private @Nullable TableId lastSeen;

    Ddl(Capture capture, boolean oracleMode) {
        this.capture = capture;
        this.oracleMode = oracleMode;
        notices = new Notices(capture);
        capture.state().keys().stream()
                .filter(key -> key.startsWith(PREFIX))
                .forEach(key ->
                        seen.add(TableDefinition.decode(capture.state().get(key).orElseThrow())
                                .id()));
    }

    void saw(TableId table) {
        if (!table.equals(lastSeen) && seen.add(table)) {
            capture.state()
                    .put(
                            PREFIX + SqlTokens.quote(table),
                            TableDefinition.nameOnly(table).encode());
        }
        lastSeen = table;
    }

    void apply(Message message, ChangeSink records) {
        String sql =
                message.texts(Part.NEW_VALUES).stream().findFirst().orElse("").strip();
        List<Change> changes = oracleMode
                ? ofOracle(sql, message.database())
                : Statements.effectOf(Query.of(message.database(), Dialect.PLAIN, sql))
                        .changes();
        for (Change change : changes) {
            if (change instanceof Change.CreateTable create) {
                named(create.table(), sql, records)
                        .ifPresent(table -> notices.ddl(table, TableDefinition.nameOnly(table), sql, records));
            } else if (change instanceof Change.CopyTable copy) {
                capture.lineage().inherited(copy.original(), copy.table());
                named(copy.table(), sql, records)
                        .ifPresent(table -> notices.ddl(table, TableDefinition.nameOnly(table), sql, records));
            } else if (change instanceof Change.AlterTable alter) {
                named(alter.table(), sql, records).ifPresent(table -> alter(table, alter, sql, records));
            } else if (change instanceof Change.Truncate truncate) {
                named(truncate.table(), sql, records).ifPresent(table -> notices.truncated(table, records));
            } else if (change instanceof Change.DropTable drop) {
                named(drop.table(), sql, records).ifPresent(table -> drop(table, sql, records));
            } else if (change instanceof Change.DropDatabase drop) {
                seen.stream()
                        .filter(table -> table.database().equalsIgnoreCase(drop.name()))
                        .toList()
                        .forEach(table -> drop(table, sql, records));
            }
        }
    }

    private void alter(TableId former, Change.AlterTable alter, String sql, ChangeSink records) {
        TableId table = alter.newName().equals(alter.table()) ? former : alter.newName();
        notices.ddl(former, TableDefinition.nameOnly(table), sql, records);
        capture.lineage()
                .altered(
                        table, new TableChange(TableChange.Kind.REDEFINED, table, null, alter.edits()).columnChanges());
        if (!table.equals(former) && forget(former)) {
            saw(table);
        }
        if (alter.edits().contains(Edit.Plain.MOVE_ROWS) && capture.includes(table)) {
            capture.warn(
                    "moved rows",
                    "DDL added or removed rows of " + table
                            + " that the log does not hold. It is stored only as a ddl record.");
        }
    }

    private void drop(TableId table, String sql, ChangeSink records) {
        notices.dropped(table, sql, records);
        forget(table);
    }

    private boolean forget(TableId table) {
        lastSeen = null;
        capture.state().remove(PREFIX + SqlTokens.quote(table));
        return seen.remove(table);
    }

    /** A table as rows spell it. If its database is not given, each table that it might be gets a gap instead. */
    private Optional<TableId> named(TableId written, String sql, ChangeSink records) {
        List<TableId> alike = seen.stream()
                .filter(table -> table.table().equalsIgnoreCase(written.table()))
                .toList();
        if (written.database().isEmpty()) {
            alike.forEach(
                    table -> notices.gap(table, "The log does not say in which database this ran: " + sql, records));
            return Optional.empty();
        }
        return Optional.of(
                oracleMode || seen.contains(written)
                        ? written
                        : alike.stream()
                                .filter(table -> table.database().equalsIgnoreCase(written.database()))
                                .findFirst()
                                .orElse(written));
    }

    private static List<Change> ofOracle(String sql, String database) {
        SqlTokens tokens = new SqlTokens(sql);
        if (tokens.takePhrase("DROP", "USER")) {
            return List.of(new Change.DropDatabase(tokens.next()));
        }
        return TableStatement.read(tokens).stream()
                .<Change>map(head -> {
                    TableId table = TableId.of(head.schema().isEmpty() ? database : head.schema(), head.table());
                    boolean movesRows =
                            tokens.take("DROP", "TRUNCATE", "EXCHANGE") && tokens.is("PARTITION", "SUBPARTITION");
                    return switch (head.verb()) {
                        case CREATE -> new Change.CreateTable(table, false, List.of());
                        case ALTER ->
                            new Change.AlterTable(
                                    table,
                                    false,
                                    TableId.of(table.database(), head.newName()),
                                    movesRows ? List.of(Edit.Plain.MOVE_ROWS) : List.of());
                        case DROP -> new Change.DropTable(table);
                        case TRUNCATE -> new Change.Truncate(table);
                    };
                })
                .toList();
    }
}
