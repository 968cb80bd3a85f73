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

/** The tables and databases whose definitions DDL touches in some part of a log. */
public final class DdlTargets {
    private final UnaryOperator<TableId> canonical;
    /** Where each was last touched. A name without a table stands for all of a database that was dropped. */
    private final Map<TableId, BinlogOffset> latest = new HashMap<>();

    private final Set<String> databases = new HashSet<>();

    public DdlTargets(UnaryOperator<TableId> canonical) {
        this.canonical = canonical;
    }

    /** Reads and closes a source, up to a point in it or with null to its end, and returns how far it came. */
    public BinlogOffset scan(EventSource source, @Nullable BinlogOffset limit) {
        try (BinlogCursor cursor = new BinlogCursor(source)) {
            cursor.walk(() -> {
                BinlogCursor.Statement statement = cursor.statement();
                if (statement != null) {
                    statement.effect().changes().forEach(change -> note(change, cursor.start()));
                }
                return limit == null || cursor.end().compareTo(limit) < 0;
            });
            return cursor.end();
        }
    }

    /** Where a table's name last came to mean another definition. */
    public Optional<BinlogOffset> of(TableId table) {
        return Stream.of(table, TableId.of(table.database(), ""))
                .flatMap(name -> Stream.ofNullable(latest.get(canonical.apply(name))))
                .max(Comparator.naturalOrder());
    }

    List<TableId> tables() {
        return latest.keySet().stream().filter(name -> !name.table().isEmpty()).toList();
    }

    Set<String> databases() {
        return databases;
    }

    boolean drops(String database) {
        return latest.containsKey(canonical.apply(TableId.of(database, "")));
    }

    private void note(SchemaChange change, BinlogOffset point) {
        Consumer<TableId> touch =
                table -> latest.merge(canonical.apply(table), point, BinaryOperator.maxBy(Comparator.naturalOrder()));
        if (change instanceof SchemaChange.CreateTable create) {
            // One that may have done nothing leaves the name as it was, or makes a table that had no rows before.
            if (!create.ifAbsent()) {
                touch.accept(create.table());
            }
        } else if (change instanceof SchemaChange.CopyTable copy) {
            if (!copy.ifAbsent()) {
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
