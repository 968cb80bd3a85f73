package dev.cistern.runtime.undo;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Outcome;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.Order;
import dev.cistern.api.storage.RecordFilter;
import dev.cistern.api.undo.UndoDialect.CascadeRecords;
import dev.cistern.runtime.search.Offsets;
import dev.cistern.runtime.search.RecordSearch;
import dev.cistern.runtime.search.RecordSelector;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads the log from the first chosen change to its end. It passes the changes that stay to {@link Conflicts}, and
 * refuses the undo if DDL, or a cascade that the log lacks, is in its way.
 */
final class LaterChanges {
    private final ChangeLog log;
    private final UndoTables tables;
    private final List<Change> chosen;

    /** The first chosen change of each table. */
    private final Map<TableId, Change> firstChanges = new HashMap<>();

    /** The first chosen change whose cascades into a table were derived from that table's kept rows. */
    private final Map<TableId, Change> firstCascades = new HashMap<>();

    private final Set<Long> cascadedValues = new HashSet<>();

    /** The changes must be in log order. */
    LaterChanges(ChangeLog log, UndoRequest request, CascadeRecords cascades, UndoTables tables, List<Change> chosen) {
        this.log = log;
        this.tables = tables;
        this.chosen = chosen;
        for (Change change : chosen) {
            UndoTable first = firstChanges.computeIfAbsent(change.table.id(), unused -> change).table;
            if (!first.equals(change.table) && !first.hasColumnsOf(change.table.definition)) {
                throw UndoRequest.refusal(first.id(), "DDL changed its columns before offset " + change.offset);
            }
            change.cascades()
                    .filter(link -> cascades == CascadeRecords.DERIVED
                            && request.notExcluded().test(link.link().key().child()))
                    .forEach(link -> {
                        firstCascades.putIfAbsent(link.link().key().child(), change);
                        cascadedValues.add(link.before());
                    });
        }
    }

    /** Says what a record has done to rows of which the log has no image; empty if it did nothing of that kind. */
    static Optional<String> lossAt(LogRecord record) {
        String at = " at offset " + record.offset();
        return switch (record.op()) {
            case GAP -> Optional.of("the log has a gap" + at);
            case STATEMENT -> Optional.of("a change" + at + " was logged as SQL, without its rows");
            case TRUNCATE ->
                Optional.of("the log lacks the rows that were truncated" + at)
                        .filter(loss -> record.fields().number(Field.EXPANDED).isEmpty());
            case DDL ->
                record.fields().number(Field.DROPPED).isPresent()
                        ? Optional.of("DDL dropped it" + at)
                        : record.fields().text(Field.UNLOGGED).map(how -> "DDL " + how + at);
            default -> Optional.empty();
        };
    }

    void readInto(Conflicts conflicts) {
        Set<TableId> involved = new HashSet<>(firstChanges.keySet());
        firstChanges
                .keySet()
                .forEach(table -> tables.foreignKeysOf(table)
                        .forEach(key -> involved.addAll(List.of(key.child(), key.parent()))));
        long[] offsets = chosen.stream().mapToLong(change -> change.offset).toArray();
        long from = Offsets.beginOf(log, chosen.get(0).transaction.id(), offsets[0]);
        RecordFilter filter = RecordSelector.filterOf(
                log, involved::contains, EnumSet.complementOf(EnumSet.of(Op.BEGIN, Op.COMMIT, Op.READ)));
        RecordSearch.stream(log.search(filter, from, log.status().nextOffset(), Order.OLDEST_FIRST))
                .filter(record -> !record.isDeleteBeforeSnapshot())
                .forEach(record -> {
                    TableSchema schema = record.schema();
                    if (record.op().changesRow() && Arrays.binarySearch(offsets, record.offset()) < 0) {
                        Change change = new Change(
                                tables.of(record),
                                record,
                                link -> !record.transaction().isFromSource() || conflicts.dependsOn(link));
                        checkRepair(change);
                        conflicts.addRemaining(change);
                    } else if (!record.op().changesRow() && schema != null) {
                        checkCascades(record, schema.table());
                        checkDdl(record, schema);
                    }
                });
    }

    /** A gap is no obstacle, because the script itself checks that each row is as the undone change left it. */
    private void checkDdl(LogRecord record, TableSchema schema) {
        Fields fields = record.fields();
        Optional<TableId> previousName = schema.table().beforeRename(fields);
        Change first = firstChanges.getOrDefault(previousName.orElse(schema.table()), firstChanges.get(schema.table()));
        if (first == null || first.offset > record.offset() || (record.op() != Op.DDL && record.op() != Op.TRUNCATE)) {
            return;
        }
        Optional<String> cause = lossAt(record);
        if (cause.isEmpty()
                && record.op() == Op.DDL
                && (previousName.isPresent()
                        || !ColumnChanges.of(fields).isEmpty()
                        || (!schema.columns().isEmpty() && !first.table.hasColumnsOf(schema.definition())))) {
            cause = Optional.of("DDL changed its "
                    + (previousName.isPresent() ? "name" : differenceOf(first.table.definition, schema.definition()))
                    + " at offset " + record.offset());
        }
        if (cause.isPresent()) {
            throw UndoRequest.refusal(first.table.id(), cause.get());
        }
    }

    /** A cascade into a table that had not been read yet leaves a gap, or is covered by the table's first snapshot. */
    private void checkCascades(LogRecord record, TableId child) {
        Change parent = firstCascades.get(child);
        if (parent != null
                && (record.op() == Op.GAP
                        ? record.transaction().isFromSource()
                        : record.op() == Op.SNAPSHOT_END && !wasComplete(child, parent.offset))) {
            throw missedCascade(child);
        }
    }

    private boolean wasComplete(TableId table, long offset) {
        RecordFilter events = RecordSelector.filterOf(log, table::equals, EnumSet.of(Op.SNAPSHOT_END, Op.DDL));
        return RecordSearch.stream(log.search(events, log.status().firstOffset(), offset, Order.NEWEST_FIRST))
                .anyMatch(event -> Outcome.DONE.isIn(event.fields())
                        || event.fields().number(Field.CREATED).isPresent());
    }

    /** A cascade that could not be derived shows later, as a difference that a repair finds. */
    private void checkRepair(Change change) {
        if (!change.transaction.isFromSource()
                && change.asChild.stream().anyMatch(link -> cascadedValues.contains(link.before()))) {
            throw missedCascade(change.table.id());
        }
    }

    private static CisternException missedCascade(TableId child) {
        return CisternException.conflict(
                "The changes may have cascaded into rows of " + child + " that the store did not know at the time",
                "To undo them without those rows, add " + child + " to exclude");
    }

    private static String differenceOf(TableDefinition one, TableDefinition other) {
        return Stream.concat(one.columns().stream(), other.columns().stream())
                .map(Column::name)
                .filter(name -> one.indexOf(name) < 0 || other.indexOf(name) < 0)
                .findFirst()
                .map(name -> "column " + name)
                .orElse("columns");
    }
}
