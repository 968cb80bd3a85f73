package dev.cistern.runtime.undo;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.undo.LiveTable;
import dev.cistern.api.undo.ReferentialConstraint;
import dev.cistern.api.undo.UndoDialect;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The tables of one undo. Each is looked up in the source's catalogue once. Not thread-safe. */
final class UndoTables {
    private final UndoDialect dialect;
    private final Map<TableId, Optional<LiveTable>> live = new HashMap<>();
    private final Map<Integer, UndoTable> bySchema = new HashMap<>();

    UndoTables(UndoDialect dialect) {
        this.dialect = dialect;
    }

    UndoTable of(LogRecord change) {
        TableSchema schema = requireNonNull(change.schema());
        return bySchema.computeIfAbsent(
                schema.id(),
                id -> new UndoTable(
                        schema.definition(), describe(schema.table()).orElse(null), dialect));
    }

    /** A table's own foreign keys, and those that refer to it. */
    List<ReferentialConstraint> foreignKeysOf(TableId table) {
        return describe(table).map(LiveTable::foreignKeys).orElse(List.of());
    }

    private Optional<LiveTable> describe(TableId table) {
        return live.computeIfAbsent(table, dialect::describe);
    }
}
