package dev.cistern.sink.jdbc.tables;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.sink.jdbc.dialect.ColumnType;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TableDelta;
import dev.cistern.sink.jdbc.dialect.TargetColumn;
import dev.cistern.sink.jdbc.dialect.TargetMismatchException;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Computes how a target table must change to match a source table definition. It runs no SQL. */
final class SchemaDiffer {
    /** The record that brought the definition. Only a DDL record proves that a missing column has just been added. */
    enum Trigger {
        DDL,
        ROW
    }

    private final Dialect dialect;
    private final TableDefinition definition;
    private final TargetTable table;
    private final Trigger trigger;
    private final List<String> names;

    SchemaDiffer(Dialect dialect, TableDefinition definition, TargetTable table, Trigger trigger) {
        this.dialect = dialect;
        this.definition = definition;
        this.table = table;
        this.trigger = trigger;
        names = definition.columns().stream().map(Column::name).toList();
    }

    /** Returns the column renames and drops of a DDL record, except those that the target table already reflects. */
    static TableDelta ofDdl(TargetTable table, ColumnChanges changes) {
        TableDelta delta = new TableDelta(table);
        Set<String> alreadyRenamed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        changes.renamed()
                .forEach((previous, name) -> table.column(previous, List.of())
                        .filter(column -> !column.name().equals(name))
                        .ifPresentOrElse(
                                column -> delta.renamed.put(column.name(), name), () -> alreadyRenamed.add(name)));
        for (String name : changes.dropped()) {
            table.column(name, List.of())
                    .filter(column -> column.createdAs().isPresent() && !alreadyRenamed.contains(name))
                    .ifPresent(column -> delta.dropped.add(column.name()));
        }
        // Refuse a rename onto an existing column, such as a swap. After a crash, the table would not show whether the
        // rename had already been applied.
        delta.renamed.forEach((previous, name) -> {
            if (table.column(name, List.of(previous))
                    .filter(other -> !delta.dropped.contains(other.name()))
                    .isPresent()) {
                throw new TargetMismatchException(
                        "its column " + previous + " was renamed to " + name + ", which " + table.name()
                                + " in the target has already",
                        "Make the same change in the target, and then skip this record");
            }
        });
        return delta;
    }

    TableDelta forEmptyTable() {
        return plan(true);
    }

    /** Refuses any change after which the existing rows might differ from the source's. */
    TableDelta forTableWithRows() {
        return plan(false);
    }

    private TableDelta plan(boolean empty) {
        TableDelta delta = new TableDelta(table);
        delta.tableIsEmpty = empty;
        if (table.isCreatedBySink()) {
            delta.key = definition.key().stream()
                    .map(index -> table.column(names.get(index), names)
                            .map(TargetColumn::name)
                            .orElse(names.get(index)))
                    .toList();
        }
        List<TargetColumn> unmatched = new ArrayList<>(table.columns());
        List<ColumnType> types = dialect.typesOf(definition);
        List<Integer> missing = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            Optional<TargetColumn> column = table.column(names.get(i), names);
            if (column.isPresent()) {
                unmatched.remove(column.get());
                redefine(column.get(), types.get(i), delta);
            } else {
                missing.add(i);
            }
        }
        for (int i : missing) {
            delta.added.add(new TableDelta.ColumnSpec(
                    names.get(i), types.get(i), empty ? null : backfill(i, types.get(i), unmatched)));
        }
        unmatched.stream()
                .filter(column -> column.createdAs().isPresent())
                .forEach(column -> delta.dropped.add(column.name()));
        return delta;
    }

    /** Retypes a column if needed. A column that a user has created or retyped is left alone. */
    private void redefine(TargetColumn column, ColumnType wanted, TableDelta delta) {
        ColumnType created = column.createdAs().orElse(null);
        boolean fits = column.type().equals(wanted.sql());
        if (created == null || !(fits || column.type().equals(created.sql()))) {
            return;
        }
        if (!fits && !wanted.keepsValuesOf(created) && !delta.tableIsEmpty) {
            throw new TargetMismatchException(
                    "the type of its column " + column.name()
                            + " has changed, and the log does not say what became of the values",
                    "Convert that column of " + table.name() + " in the target to " + wanted.sql()
                            + " as the source did, and start the sink");
        }
        boolean leavesKey = table.key().contains(column.name()) && !delta.key.contains(column.name());
        if (!fits || !created.equals(wanted) || leavesKey) {
            delta.redefined.add(new TableDelta.ColumnSpec(column.name(), wanted, null));
        }
    }

    private @Nullable String backfill(int index, ColumnType type, List<TargetColumn> unmatched) {
        Column column = definition.columns().get(index);
        String add = "ALTER TABLE " + dialect.quote(table.name()) + " ADD " + dialect.quote(column.name()) + " "
                + type.sql();
        // A removed column suggests a rename. A user's column that has a default or is generated does not count, since
        // it may exist only in the target.
        List<String> removed = unmatched.stream()
                .filter(other -> other.createdAs().isPresent() || !(other.hasDefault() || other.generated()))
                .map(TargetColumn::name)
                .toList();
        if (!removed.isEmpty()) {
            throw new TargetMismatchException(
                    "it has a new column " + column.name() + " and lacks " + String.join(", ", removed)
                            + ", and the log does not say whether that is a rename",
                    "In the target, rename the column as the source did, or else run " + add + ". Then start the sink");
        }
        Optional<Object> constant =
                definition.key().contains(index) ? Optional.empty() : BackfillDefaults.of(definition, column, trigger);
        Object value = constant.orElseThrow(() -> new TargetMismatchException(
                "the log does not say what its new column " + column.name() + " holds in existing rows",
                "In the target, run " + add + " and fill it as the source did. Then start the sink"));
        if (value == TargetValues.NULL) {
            return null;
        }
        return column.type() == LogicalType.ARRAY && !dialect.product().hasSchemas() ? "[]" : value.toString();
    }
}
