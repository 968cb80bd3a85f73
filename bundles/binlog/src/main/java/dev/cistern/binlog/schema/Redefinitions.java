package dev.cistern.binlog.schema;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.binlog.log.Cursor;
import dev.cistern.binlog.log.EventSource;
import dev.cistern.binlog.sql.Change;
import dev.cistern.binlog.sql.Edit;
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
public final class Redefinitions {
    private final UnaryOperator<TableId> canonical;
    /** Where each was last touched. A name without a table stands for all of a database that was dropped. */
    private final Map<TableId, LogPoint> latest = new HashMap<>();

    private final Set<String> databases = new HashSet<>();

    public Redefinitions(UnaryOperator<TableId> canonical) {
        this.canonical = canonical;
    }

    /** Reads and closes a source, up to a point in it or with null to its end, and returns how far it came. */
    public LogPoint scan(EventSource source, @Nullable LogPoint limit) {
        try (Cursor cursor = new Cursor(source)) {
            cursor.walk(() -> {
                Cursor.Statement statement = cursor.statement();
                if (statement != null) {
                    statement.effect().changes().forEach(change -> note(change, cursor.start()));
                }
                return limit == null || cursor.end().compareTo(limit) < 0;
            });
            return cursor.end();
        }
    }

    /** Where a table's name last came to mean another definition. */
    public Optional<LogPoint> of(TableId table) {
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

    private void note(Change change, LogPoint point) {
        Consumer<TableId> touch =
                table -> latest.merge(canonical.apply(table), point, BinaryOperator.maxBy(Comparator.naturalOrder()));
        if (change instanceof Change.CreateTable create) {
            // One that may have done nothing leaves the name as it was, or makes a table that had no rows before.
            if (!create.ifAbsent()) {
                touch.accept(create.table());
            }
        } else if (change instanceof Change.CopyTable copy) {
            if (!copy.ifAbsent()) {
                touch.accept(copy.table());
            }
        } else if (change instanceof Change.AlterTable alter) {
            if (!alter.newName().equals(alter.table()) || alter.edits().stream().anyMatch(Edit::redefines)) {
                touch.accept(alter.table());
                touch.accept(alter.newName());
            }
        } else if (change instanceof Change.DropTable drop) {
            touch.accept(drop.table());
        } else if (change instanceof Change.AlterDatabase alter) {
            databases.add(alter.name());
        } else if (change instanceof Change.DropDatabase drop) {
            databases.add(drop.name());
            touch.accept(TableId.of(drop.name(), ""));
        }
    }
}
