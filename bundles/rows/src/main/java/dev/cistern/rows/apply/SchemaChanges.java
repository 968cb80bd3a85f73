package dev.cistern.rows.apply;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.ColumnFills;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.rows.table.Accuracy;
import dev.cistern.rows.table.ColumnMapping;
import dev.cistern.rows.table.StoredTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/** Follows the changes of a kept table's columns and key. A change that may alter values makes the table incomplete. */
final class SchemaChanges {
    private static final ColumnChanges NONE = new ColumnChanges(Map.of(), List.of());

    /** How rows get from one definition to the next. It is exact if the result equals the source's rows. */
    private record Conversion(ColumnMapping mapping, boolean exact) {}

    private SchemaChanges() {}

    /**
     * Adopts the definition that rows arrive with. The log's and the catalogue's definition of one table can differ in
     * details, and DDL records report those that matter. A source with schemas may lack such a record, so there the
     * declared types are compared too.
     */
    static void followRows(StoredTable table, TableDefinition next) {
        boolean comparesDeclarations = next.id().schema() != null;
        follow(
                table,
                next,
                conversion(
                        table.definition(),
                        next,
                        NONE,
                        new byte[next.columns().size()],
                        (from, to) ->
                                !comparesDeclarations || from.declaredType().equals(to.declaredType())));
    }

    /** Follows a {@code ddl} record, after the table has got its new name. */
    static void followDdl(StoredTable table, TableDefinition next, Fields ddl) {
        boolean changesRows = ddl.text(Field.UNLOGGED).isPresent();
        if (changesRows) {
            table.completeness().degrade(Accuracy.STALE);
        }
        // In a replay, the deletes before the snapshot have left no row whose key could be found unknown.
        if (ddl.number(Field.SNAPSHOT_FOLLOWS).isPresent()) {
            table.completeness().degrade(Accuracy.UNREAD);
            table.completeness().abandonRead();
        }
        if (!next.columns().isEmpty()) {
            follow(table, next, conversionBy(ddl, table.definition(), next));
            table.setDefaults(ColumnDefaults.of(next));
        } else if (ddl.text(Field.RENAMED_FROM).isEmpty()) {
            degradeUnlessEmpty(table);
        }
    }

    /** Whether a {@code ddl} record gives the table's rows keys that cannot be told from their old values. */
    static boolean losesKeys(StoredTable table, TableDefinition next, Fields ddl) {
        return !next.columns().isEmpty()
                && conversionBy(ddl, table.definition(), next)
                        .filter(conversion -> !conversion.mapping.knowsKeysOf(next))
                        .isPresent();
    }

    /**
     * Whether a key that a change of type leaves equal is also written the same. If it is not, as with 1.5 and 1.50, a
     * repair would insert the row under its new spelling and then delete it under the old one.
     */
    private static boolean keepsKeys(Column from, Column to) {
        return from.declaredType().equals(to.declaredType())
                || from.type() == LogicalType.INTEGER
                || from.type() == LogicalType.UNSIGNED;
    }

    private static void follow(StoredTable table, TableDefinition next, Optional<Conversion> conversion) {
        if (conversion.isEmpty()) {
            table.describeAs(next);
            return;
        }
        if (!conversion.get().exact) {
            degradeUnlessEmpty(table);
        }
        table.redefine(next, conversion.get().mapping);
    }

    private static Optional<Conversion> conversionBy(Fields ddl, TableDefinition previous, TableDefinition next) {
        boolean changesRows = ddl.text(Field.UNLOGGED).isPresent();
        return conversion(
                previous,
                next,
                ColumnChanges.of(ddl),
                ColumnFills.of(ddl, next.columns().size()),
                (from, to) -> !changesRows || keepsKeys(from, to));
    }

    /** Empty if the rows need none. */
    private static Optional<Conversion> conversion(
            TableDefinition previous,
            TableDefinition next,
            ColumnChanges changes,
            byte[] fills,
            BiPredicate<Column, Column> keepsValues) {
        if (previous.columns().isEmpty() || (previous.equals(next) && changes.isEmpty())) {
            return Optional.empty();
        }
        List<Integer> sources =
                new ArrayList<>(Collections.nCopies(next.columns().size(), -1));
        Map<String, String> renamed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        renamed.putAll(changes.renamed());
        boolean exact = true;
        for (int source = 0; source < previous.columns().size(); source++) {
            Column from = previous.columns().get(source);
            int target = next.indexOf(renamed.getOrDefault(from.name(), from.name()));
            if (target >= 0
                    && next.columns().get(target).type() == from.type()
                    && changes.dropped().stream().noneMatch(from.name()::equalsIgnoreCase)) {
                boolean keeps = keepsValues.test(from, next.columns().get(target));
                boolean identifies = next.key().isEmpty() || next.key().contains(target);
                sources.set(target, keeps || !identifies ? source : -1);
                exact &= keeps;
            }
        }
        Row filled = Row.of(fills);
        exact &= IntStream.range(0, sources.size())
                .noneMatch(column -> sources.get(column) < 0 && filled.isAbsent(column));
        return Optional.of(new Conversion(new ColumnMapping(List.copyOf(sources), fills), exact));
    }

    private static void degradeUnlessEmpty(StoredTable table) {
        if (!table.completeness().isExact() || !table.isEmpty()) {
            table.completeness().degrade(Accuracy.STALE);
        }
    }
}
