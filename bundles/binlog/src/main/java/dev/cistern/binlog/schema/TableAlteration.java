package dev.cistern.binlog.schema;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.binlog.table.ColumnTypes;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.sql.ColumnSpec;
import dev.cistern.mysql.sql.SqlMode;
import dev.cistern.mysql.sql.TableEdit;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies the edits of one statement to a table layout, in the same way as the server. The edits do not run one after
 * another: first all names are resolved against the old table, and then the columns are positioned in the new table.
 * This is why one statement can swap the names of two columns.
 */
final class TableAlteration {
    /** Thrown when the edits are impossible for the known definition, which must therefore be wrong. */
    private static final class ContradictionException extends RuntimeException {
        ContradictionException(String action) {
            super("DDL " + action + ", which does not match the previously known definition", null, false, false);
        }
    }

    /** A column of the new table, with the name by which the old primary key refers to it. */
    private record Slot(DeclaredColumn declared, String keyName) {
        String name() {
            return declared.column().name();
        }
    }

    private final TableLayout old;
    private final List<Column> oldColumns;
    private final List<TableEdit> edits;
    private final MySqlCharset tableCharset;

    /** The target of CONVERT TO CHARACTER SET, or null. In MariaDB the same statement can set a different default. */
    private final @Nullable MySqlCharset conversion;

    private final List<Slot> slots = new ArrayList<>();
    /** The edits that redefined a column of the old table, with the resulting columns. */
    private final IdentityHashMap<TableEdit.DefineColumn, Slot> replaced = new IdentityHashMap<>();

    private TableAlteration(TableLayout old, List<TableEdit> edits, MySqlCharset databaseCharset, SqlMode sqlMode) {
        this.old = old;
        oldColumns = old.definition().columns();
        this.edits = edits;
        boolean converts = editsOf(TableEdit.SetCharset.class).anyMatch(TableEdit.SetCharset::converts);
        // MySQL uses the last character set in the statement both for the conversion and as the table's default.
        boolean separateDefault = sqlMode.mariaDb();
        conversion = converts
                ? lastCharset(edit -> !separateDefault || edit.converts(), databaseCharset)
                        .orElse(null)
                : null;
        tableCharset = lastCharset(edit -> !separateDefault || !edit.converts(), databaseCharset)
                .orElse(requireNonNullElse(conversion, old.defaultCharset()));
    }

    static TableState apply(TableLayout old, List<TableEdit> edits, MySqlCharset databaseCharset, SqlMode sqlMode) {
        TableAlteration alteration = new TableAlteration(old, edits, databaseCharset, sqlMode);
        Optional<String> unknownReason = alteration
                .editsOf(TableEdit.Unparsed.class)
                .map(TableEdit.Unparsed::reason)
                .findFirst()
                .or(alteration::unpredictableReason);
        try {
            return unknownReason.isPresent()
                    ? new TableState.Unknown(unknownReason.get())
                    : new TableState.Known(alteration.result());
        } catch (ContradictionException e) {
            return new TableState.Unknown(String.valueOf(e.getMessage()));
        }
    }

    /**
     * Returns a reason if the result cannot be predicted. When servers convert a table they keep the bytes of its ENUM
     * and SET labels, and what non-ASCII bytes then mean differs by version.
     */
    private Optional<String> unpredictableReason() {
        boolean mayChangeLabels = conversion != null
                && IntStream.range(0, old.charsets().size())
                        .filter(i -> old.charsets().get(i) != conversion)
                        .mapToObj(oldColumns::get)
                        .filter(column -> !isDropped(column.name()))
                        .flatMap(column -> column.labels().stream())
                        .anyMatch(label -> label.chars().anyMatch(character -> character >= 0x80));
        return mayChangeLabels
                ? Optional.of("CONVERT TO CHARACTER SET may have changed the labels of its ENUM or SET")
                : Optional.empty();
    }

    private TableLayout result() {
        editsOf(TableEdit.DropColumn.class)
                .filter(drop -> !drop.optional())
                .forEach(drop -> requireOldColumn(drop.column()));
        editsOf(TableEdit.RenameColumn.class)
                .filter(rename -> !rename.optional())
                .forEach(rename -> requireOldColumn(rename.column()));
        for (int i = 0; i < old.charsets().size(); i++) {
            carryOver(new DeclaredColumn(
                    oldColumns.get(i), old.charsets().get(i), old.generated().contains(i)));
        }
        editsOf(TableEdit.DefineColumn.class).forEach(this::addOrMove);
        Stream<String> names = slots.stream().map(slot -> slot.name().toLowerCase(Locale.ROOT));
        if (names.distinct().count() != slots.size()) {
            throw new ContradictionException("gives two columns one name");
        }
        List<Integer> key = key();
        List<DeclaredColumn> declared = slots.stream().map(Slot::declared).toList();
        List<Column> columns =
                new ArrayList<>(declared.stream().map(DeclaredColumn::column).toList());
        key.forEach(index -> columns.set(index, ColumnTypes.withNullable(columns.get(index), false)));
        return new TableLayout(
                new TableDefinition(old.definition().id(), columns, key),
                declared.stream().map(DeclaredColumn::charset).toList(),
                DeclaredColumn.generatedIndexes(declared),
                tableCharset,
                old.hasUniqueKey() || edits.contains(TableEdit.Simple.ADD_UNIQUE_KEY));
    }

    private void carryOver(DeclaredColumn oldColumn) {
        String name = oldColumn.column().name();
        if (isDropped(name)) {
            return;
        }
        Optional<TableEdit.DefineColumn> redefinition = editsOf(TableEdit.DefineColumn.class)
                .filter(edit -> name.equalsIgnoreCase(edit.previousName()))
                .findFirst();
        if (redefinition.isPresent()) {
            Slot slot = new Slot(declare(redefinition.get().column()), name);
            replaced.put(redefinition.get(), slot);
            slots.add(slot);
            return;
        }
        DeclaredColumn kept = conversion == null ? oldColumn : oldColumn.convertedTo(conversion);
        Column column = kept.column();
        for (TableEdit edit : edits) {
            if (edit instanceof TableEdit.RenameColumn rename && rename.column().equalsIgnoreCase(name)) {
                column = ColumnTypes.withName(column, rename.newName());
            } else if (edit instanceof TableEdit.SetDefault change
                    && change.column().equalsIgnoreCase(name)) {
                column = ColumnTypes.withDefault(column, change.value());
            }
        }
        slots.add(new Slot(new DeclaredColumn(column, kept.charset(), kept.generated()), name));
    }

    private void addOrMove(TableEdit.DefineColumn edit) {
        String name = edit.column().name();
        Slot slot = replaced.get(edit);
        if (slot == null) {
            // MariaDB can redefine a column that the same statement adds.
            int added = edit.previousName() == null ? -1 : indexOf(Slot::name, edit.previousName());
            boolean applies =
                    edit.previousName() == null ? !isOldColumn(name) && indexOf(Slot::name, name) < 0 : added >= 0;
            if (edit.optional() && !applies) {
                return;
            }
            if (added >= 0) {
                slots.remove(added);
            } else if (edit.previousName() != null) {
                throw new ContradictionException("changes the column " + edit.previousName());
            }
            slot = new Slot(declare(edit.column()), name);
            slots.add(slot);
        }
        String after = edit.after();
        if (after != null) {
            slots.remove(slot);
            slots.add(after.isEmpty() ? 0 : requireIndexOf(after) + 1, slot);
        }
    }

    /**
     * Returns the new primary key. A dropped column leaves the key, unless the statement adds another column of the
     * same name.
     */
    private List<Integer> key() {
        boolean dropsKey = edits.contains(TableEdit.Simple.DROP_PRIMARY_KEY);
        List<Integer> oldKey = dropsKey ? List.of() : old.definition().key();
        List<Integer> kept = oldKey.stream()
                .map(index -> indexOf(Slot::keyName, oldColumns.get(index).name()))
                .filter(index -> index >= 0)
                .toList();
        return editsOf(TableEdit.AddPrimaryKey.class)
                .filter(added -> !added.optional() || oldKey.isEmpty())
                .findFirst()
                .map(added -> added.columns().stream().map(this::requireIndexOf).toList())
                .orElse(kept);
    }

    private DeclaredColumn declare(ColumnSpec spec) {
        MySqlCharset target = spec.charset() == MySqlCharset.BINARY ? null : conversion;
        return DeclaredColumn.of(spec, requireNonNullElse(target, requireNonNullElse(spec.charset(), tableCharset)));
    }

    private Optional<MySqlCharset> lastCharset(Predicate<TableEdit.SetCharset> filter, MySqlCharset databaseCharset) {
        return editsOf(TableEdit.SetCharset.class)
                .filter(filter)
                .map(edit -> requireNonNullElse(edit.charset(), databaseCharset))
                .reduce((earlier, later) -> later);
    }

    private boolean isDropped(String name) {
        return editsOf(TableEdit.DropColumn.class)
                .anyMatch(drop -> drop.column().equalsIgnoreCase(name));
    }

    private boolean isOldColumn(String name) {
        return oldColumns.stream().anyMatch(column -> column.name().equalsIgnoreCase(name));
    }

    private void requireOldColumn(String name) {
        if (!isOldColumn(name)) {
            throw new ContradictionException("drops or renames the column " + name);
        }
    }

    private int requireIndexOf(String name) {
        int index = indexOf(Slot::name, name);
        if (index < 0) {
            throw new ContradictionException("refers to the column " + name);
        }
        return index;
    }

    private int indexOf(Function<Slot, String> naming, String name) {
        return IntStream.range(0, slots.size())
                .filter(i -> naming.apply(slots.get(i)).equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }

    private <T extends TableEdit> Stream<T> editsOf(Class<T> kind) {
        return edits.stream().filter(kind::isInstance).map(kind::cast);
    }
}
