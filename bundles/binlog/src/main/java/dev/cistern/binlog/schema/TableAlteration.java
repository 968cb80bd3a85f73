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
 * Applies one statement's edits to a table as the server does: not one after another, but all names of the old table
 * first, and then all places in the new one. So two columns can swap their names.
 */
final class TableAlteration {
    /** The edits cannot have been made to this table, so it is not as it was thought to be. */
    private static final class Contradiction extends RuntimeException {
        Contradiction(String what) {
            super("DDL " + what + ", which does not fit the definition known before it", null, false, false);
        }
    }

    /** A column of the new table, and the name by which the old key knows it. */
    private record Slot(DeclaredColumn declared, String keyName) {
        String name() {
            return declared.column().name();
        }
    }

    private final TableLayout old;
    private final List<TableEdit> edits;
    private final MySqlCharset tableCharset;

    /** What all text is converted to. In MariaDB the same statement can name another default. */
    private final @Nullable MySqlCharset conversion;

    private final List<Slot> slots = new ArrayList<>();
    /** The definitions that replaced a column of the old table. */
    private final IdentityHashMap<TableEdit.Define, Slot> replaced = new IdentityHashMap<>();

    private TableAlteration(TableLayout old, List<TableEdit> edits, MySqlCharset databaseCharset, SqlMode dialect) {
        this.old = old;
        this.edits = edits;
        boolean converts = all(TableEdit.SetCharset.class).anyMatch(TableEdit.SetCharset::converts);
        // MySQL keeps one set for both purposes, the last that is named.
        boolean apart = dialect.mariaDb();
        conversion = converts
                ? lastCharset(edit -> !apart || edit.converts(), databaseCharset)
                        .orElse(null)
                : null;
        tableCharset = lastCharset(edit -> !apart || !edit.converts(), databaseCharset)
                .orElse(requireNonNullElse(conversion, old.defaultCharset()));
    }

    static TableState apply(TableLayout old, List<TableEdit> edits, MySqlCharset databaseCharset, SqlMode dialect) {
        TableAlteration alteration = new TableAlteration(old, edits, databaseCharset, dialect);
        Optional<String> obstacle = alteration
                .all(TableEdit.Unreadable.class)
                .map(TableEdit.Unreadable::reason)
                .findFirst()
                .or(alteration::unforeseeable);
        try {
            return obstacle.isPresent()
                    ? new TableState.Unknown(obstacle.get())
                    : new TableState.Known(alteration.result());
        } catch (Contradiction e) {
            return new TableState.Unknown(String.valueOf(e.getMessage()));
        }
    }

    /** Servers keep the bytes of the labels when they convert a table, and what those then mean differs by version. */
    private Optional<String> unforeseeable() {
        boolean garbles = conversion != null
                && IntStream.range(0, old.charsets().size())
                        .filter(i -> old.charsets().get(i) != conversion)
                        .mapToObj(old.definition().columns()::get)
                        .filter(column -> !isDropped(column.name()))
                        .flatMap(column -> column.labels().stream())
                        .anyMatch(label -> label.chars().anyMatch(character -> character >= 0x80));
        return garbles
                ? Optional.of("CONVERT TO CHARACTER SET may have changed the labels of its ENUM or SET")
                : Optional.empty();
    }

    private TableLayout result() {
        all(TableEdit.Drop.class).filter(drop -> !drop.optional()).forEach(drop -> requireOld(drop.column()));
        all(TableEdit.Rename.class).filter(rename -> !rename.optional()).forEach(rename -> requireOld(rename.column()));
        for (int i = 0; i < old.charsets().size(); i++) {
            carryOver(new DeclaredColumn(
                    old.definition().columns().get(i),
                    old.charsets().get(i),
                    old.generated().contains(i)));
        }
        all(TableEdit.Define.class).forEach(this::place);
        if (slots.stream()
                        .map(slot -> slot.name().toLowerCase(Locale.ROOT))
                        .distinct()
                        .count()
                != slots.size()) {
            throw new Contradiction("gives two columns one name");
        }
        List<Integer> key = key();
        List<Column> columns = IntStream.range(0, slots.size())
                .mapToObj(i -> key.contains(i)
                        ? ColumnTypes.withNullable(slots.get(i).declared.column(), false)
                        : slots.get(i).declared.column())
                .toList();
        return new TableLayout(
                new TableDefinition(old.definition().id(), columns, key),
                slots.stream().map(slot -> slot.declared.charset()).toList(),
                DeclaredColumn.generatedAmong(slots.stream().map(Slot::declared).toList()),
                tableCharset,
                old.hasUniqueKey() || edits.contains(TableEdit.Plain.ADD_UNIQUE_KEY));
    }

    private void carryOver(DeclaredColumn former) {
        String name = former.column().name();
        if (isDropped(name)) {
            return;
        }
        Optional<TableEdit.Define> anew = all(TableEdit.Define.class)
                .filter(edit -> name.equalsIgnoreCase(edit.replaces()))
                .findFirst();
        if (anew.isPresent()) {
            Slot slot = new Slot(declare(anew.get().column()), name);
            replaced.put(anew.get(), slot);
            slots.add(slot);
            return;
        }
        DeclaredColumn kept = conversion == null ? former : former.convertedTo(conversion);
        Column column = kept.column();
        for (TableEdit edit : edits) {
            if (edit instanceof TableEdit.Rename rename && rename.column().equalsIgnoreCase(name)) {
                column = ColumnTypes.withName(column, rename.newName());
            } else if (edit instanceof TableEdit.SetDefault change
                    && change.column().equalsIgnoreCase(name)) {
                column = ColumnTypes.withDefault(column, change.value());
            }
        }
        slots.add(new Slot(new DeclaredColumn(column, kept.charset(), kept.generated()), name));
    }

    private void place(TableEdit.Define edit) {
        String name = edit.column().name();
        Slot slot = replaced.get(edit);
        if (slot == null) {
            // MariaDB can redefine a column that the same statement adds.
            int added = edit.replaces() == null ? -1 : indexOf(Slot::name, edit.replaces());
            boolean applies = edit.replaces() == null ? !isOld(name) && indexOf(Slot::name, name) < 0 : added >= 0;
            if (edit.optional() && !applies) {
                return;
            }
            if (added >= 0) {
                slots.remove(added);
            } else if (edit.replaces() != null) {
                throw new Contradiction("changes the column " + edit.replaces());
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

    /** A column that is dropped leaves the key, unless the statement adds another of its name. */
    private List<Integer> key() {
        List<Integer> kept = edits.contains(TableEdit.Plain.DROP_KEY)
                ? List.of()
                : old.definition().key().stream()
                        .map(index -> indexOf(
                                Slot::keyName,
                                old.definition().columns().get(index).name()))
                        .filter(index -> index >= 0)
                        .toList();
        return all(TableEdit.AddKey.class)
                .filter(added -> !added.optional()
                        || old.definition().key().isEmpty()
                        || edits.contains(TableEdit.Plain.DROP_KEY))
                .findFirst()
                .map(added -> added.columns().stream().map(this::requireIndexOf).toList())
                .orElse(kept);
    }

    private DeclaredColumn declare(ColumnSpec spec) {
        MySqlCharset own = spec.charset();
        return DeclaredColumn.of(
                spec,
                conversion != null && own != MySqlCharset.BINARY ? conversion : requireNonNullElse(own, tableCharset));
    }

    private Optional<MySqlCharset> lastCharset(Predicate<TableEdit.SetCharset> counted, MySqlCharset databaseCharset) {
        return all(TableEdit.SetCharset.class)
                .filter(counted)
                .map(edit -> requireNonNullElse(edit.charset(), databaseCharset))
                .reduce((earlier, later) -> later);
    }

    private boolean isDropped(String name) {
        return all(TableEdit.Drop.class).anyMatch(drop -> drop.column().equalsIgnoreCase(name));
    }

    private boolean isOld(String name) {
        return old.definition().columns().stream()
                .anyMatch(column -> column.name().equalsIgnoreCase(name));
    }

    private void requireOld(String name) {
        if (!isOld(name)) {
            throw new Contradiction("drops or renames the column " + name);
        }
    }

    private int requireIndexOf(String name) {
        int index = indexOf(Slot::name, name);
        if (index < 0) {
            throw new Contradiction("refers to the column " + name);
        }
        return index;
    }

    private int indexOf(Function<Slot, String> naming, String name) {
        return IntStream.range(0, slots.size())
                .filter(i -> naming.apply(slots.get(i)).equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }

    private <T extends TableEdit> Stream<T> all(Class<T> kind) {
        return edits.stream().filter(kind::isInstance).map(kind::cast);
    }
}
