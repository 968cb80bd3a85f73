package dev.cistern.binlog.schema;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventSource;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.mysql.sql.SchemaChange;
import dev.cistern.mysql.sql.TableEdit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects the tables and databases whose definitions are changed by DDL in the scanned parts of a binlog. Not
 * thread-safe.
 */
public final class DdlTargets {
    private final UnaryOperator<TableId> canonical;
    /**
     * The position of the last DDL on each table. An empty table name stands for all the tables of a dropped database.
     */
    private final Map<TableId, BinlogOffset> lastChanges = new HashMap<>();

    private final Set<String> databases = new HashSet<>();

    public DdlTargets(UnaryOperator<TableId> canonical) {
        this.canonical = canonical;
    }

    /**
     * Scans a source up to the limit, or to its end if the limit is null. Closes the source and returns the position
     * reached.
     */
    public BinlogOffset scan(EventSource source, @Nullable BinlogOffset limit) {
        try (BinlogCursor cursor = new BinlogCursor(source)) {
            cursor.advanceWhile(() -> {
                BinlogCursor.Statement statement = cursor.statement();
                if (statement != null) {
                    statement.effect().changes().forEach(change -> recordChange(change, cursor.eventStart()));
                }
                return limit == null || cursor.eventEnd().compareTo(limit) < 0;
            });
            return cursor.eventEnd();
        }
    }

    /** Returns the position of the last scanned DDL that changed the definition under this table name. */
    public Optional<BinlogOffset> lastChangeOf(TableId table) {
        return Stream.of(table, TableId.of(table.database(), ""))
                .flatMap(name -> Stream.ofNullable(lastChanges.get(canonical.apply(name))))
                .max(Comparator.naturalOrder());
    }

    List<TableId> tables() {
        return lastChanges.keySet().stream()
                .filter(name -> !name.table().isEmpty())
                .toList();
    }

    Set<String> databases() {
        return databases;
    }

    boolean dropsDatabase(String database) {
        return lastChanges.containsKey(canonical.apply(TableId.of(database, "")));
    }

    private void recordChange(SchemaChange change, BinlogOffset position) {
        Consumer<TableId> touch = table ->
                lastChanges.merge(canonical.apply(table), position, BinaryOperator.maxBy(Comparator.naturalOrder()));
        if (change instanceof SchemaChange.CreateTable create) {
            // CREATE TABLE IF NOT EXISTS either changes nothing or creates a table that has no earlier rows.
            if (!create.ifNotExists()) {
                touch.accept(create.table());
            }
        } else if (change instanceof SchemaChange.CreateTableLike copy) {
            if (!copy.ifNotExists()) {
                touch.accept(copy.table());
            }
        } else if (change instanceof SchemaChange.AlterTable alter) {
            if (!alter.newName().equals(alter.table()) || alter.edits().stream().anyMatch(TableEdit::redefines)) {
                touch.accept(alter.table());
                touch.accept(alter.newName());
            }
        } else if (change instanceof SchemaChange.DropTable drop) {
            touch.accept(drop.table());
        } else if (change instanceof SchemaChange.AlterDatabase alter) {
            databases.add(alter.name());
        } else if (change instanceof SchemaChange.DropDatabase drop) {
            databases.add(drop.name());
            touch.accept(TableId.of(drop.name(), ""));
        }
    }
}
