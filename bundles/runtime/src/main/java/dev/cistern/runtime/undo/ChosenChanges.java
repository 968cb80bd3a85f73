package dev.cistern.runtime.undo;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.RecordQuery;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.Order;
import dev.cistern.api.storage.RecordFilter;
import dev.cistern.api.undo.ReferentialConstraint;
import dev.cistern.api.undo.ReferentialConstraint.Action;
import dev.cistern.api.undo.UndoDialect;
import dev.cistern.api.undo.UndoDialect.CascadeRecords;
import dev.cistern.runtime.search.HistoryMemory;
import dev.cistern.runtime.search.Offsets;
import dev.cistern.runtime.search.RecordSearch;
import dev.cistern.runtime.search.RecordSelector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Loads the changes that an undo selects, adds their cascades, and refuses any whose reverse is not known. */
final class ChosenChanges {
    private static final Set<Op> ROW_CHANGES = EnumSet.of(Op.INSERT, Op.UPDATE, Op.DELETE);

    private final ChangeLog log;
    private final UndoRequest request;
    private final UndoDialect dialect;
    private final UndoTables tables;
    private final HistoryMemory memory;

    /** Each transaction's changes, in log order. */
    private final List<List<Change>> transactions = new ArrayList<>();

    private final Set<Long> derived = new HashSet<>();
    private final Map<TableId, Boolean> captured = new HashMap<>();

    ChosenChanges(ChangeLog log, UndoRequest request, UndoDialect dialect, UndoTables tables, HistoryMemory memory) {
        this.log = log;
        this.request = request;
        this.dialect = dialect;
        this.tables = tables;
        this.memory = memory;
    }

    /** Returns the changes by transaction, all in log order. */
    List<List<Change>> load() {
        RecordQuery query = request.query();
        if (query.tx() == null && query.since() == null && query.from() == null) {
            throw CisternException.invalid(
                    "An undo needs to know which changes are meant", "Give tx, or since and until");
        }
        long from = Offsets.startOf(log, query);
        long to = Offsets.endOf(log, query);
        RecordSearch.stream(
                        log.search(RecordSearch.filterOf(log, query, request.tables()), from, to, Order.OLDEST_FIRST))
                .filter(record -> !record.isDeleteBeforeSnapshot())
                .forEach(this::select);

        if (query.ops() != null && query.tx() == null) {
            RecordFilter gaps =
                    RecordSelector.filterOf(log, request.tables()::includes, EnumSet.of(Op.GAP, Op.STATEMENT));
            RecordSearch.stream(log.search(gaps, from, to, Order.OLDEST_FIRST)).forEach(this::select);
        }
        addCascades();

        if (transactions.isEmpty()) {
            throw CisternException.notFound(
                    "No change of a row matches",
                    "Check the transaction's id, the range and the filters, and that retention has not removed the change");
        }
        transactions.forEach(changes -> changes.forEach(this::requireReversible));
        return transactions;
    }

    private void select(LogRecord record) {
        if (record.op().changesRow()) {
            Change change = load(record);
            if (!change.columns.isEmpty()) {
                if (transactions.isEmpty()
                        || !isSameTransaction(
                                transactions.get(transactions.size() - 1).get(0), change)) {
                    memory.reserve(record.transaction().id().length() + 200L);
                    transactions.add(new ArrayList<>(1));
                }
                transactions.get(transactions.size() - 1).add(change);
            } else {
                change.table.requireReversible(change.op);
            }
        } else {
            LaterChanges.lossAt(record).ifPresent(loss -> {
                TableSchema schema = record.schema();
                throw schema == null
                        ? CisternException.conflict("The changes cannot be undone, because " + loss, "Narrow the range")
                        : UndoRequest.refusal(schema.table(), loss);
            });
        }
    }

    private Change load(LogRecord record) {
        Change change = new Change(tables.of(record), record, link -> true);
        memory.reserve(change.sizeBytes());
        if (record.isDerived() && !change.asChild.isEmpty()) {
            derived.add(change.offset);
        }
        return change;
    }

    /** Reads the transactions with cascades again, for the changes that the query's filters have left out. */
    private void addCascades() {
        List<List<Change>> cascading = transactions.stream()
                .filter(changes ->
                        changes.stream().flatMap(Change::cascades).findAny().isPresent())
                .toList();
        if (cascading.isEmpty()) {
            return;
        }
        Set<TableId> reached = reachedFrom(cascading.stream()
                .flatMap(List::stream)
                .map(change -> change.table.id())
                .collect(Collectors.toSet()));
        Map<String, List<Change>> others = new HashMap<>();
        cascading.forEach(changes -> others.put(idOf(changes.get(0).transaction), new ArrayList<>(0)));
        long[] chosen = cascading.stream()
                .flatMap(List::stream)
                .mapToLong(change -> change.offset)
                .toArray();
        long from = Offsets.beginOf(log, cascading.get(0).get(0).transaction.id(), chosen[0]);
        long to = Offsets.afterCommitOf(
                log, cascading.get(cascading.size() - 1).get(0).transaction.id(), chosen[chosen.length - 1]);
        RecordSearch.stream(log.search(
                        RecordSelector.filterOf(log, reached::contains, ROW_CHANGES), from, to, Order.OLDEST_FIRST))
                .filter(record -> Arrays.binarySearch(chosen, record.offset()) < 0)
                .forEach(record -> Optional.ofNullable(others.get(idOf(record.transaction())))
                        .ifPresent(found -> found.add(load(record))));
        cascading.forEach(changes ->
                addCascades(changes, requireNonNull(others.get(idOf(changes.get(0).transaction)))));
    }

    private void addCascades(List<Change> chosen, List<Change> others) {

        List<Change> all = Stream.concat(chosen.stream(), others.stream())
                .sorted(Comparator.comparingLong(change -> change.offset))
                .toList();
        CascadeCauses.assign(all, derived, dialect.cascadeRecords());
        Map<Change, List<Change>> effects = new HashMap<>();
        others.stream()
                .filter(change -> change.cause != null && request.notExcluded().test(change.table.id()))
                .forEach(change -> effects.computeIfAbsent(requireNonNull(change.cause), unused -> new ArrayList<>())
                        .add(change));
        for (int i = 0; i < chosen.size(); i++) {
            chosen.addAll(requireNonNullElse(effects.remove(chosen.get(i)), List.of()));
        }
        chosen.sort(Comparator.comparingLong(change -> change.offset));
        Set<Change> undone = new HashSet<>(chosen);
        chosen.stream().filter(change -> !undone.contains(change.cause)).forEach(change -> change.cause = null);
    }

    /** The given tables, and all into which their changes can cascade. */
    private Set<TableId> reachedFrom(Set<TableId> parents) {
        Set<TableId> reached = new HashSet<>(parents);
        for (Deque<TableId> next = new ArrayDeque<>(parents); !next.isEmpty(); ) {
            TableId parent = next.remove();
            tables.foreignKeysOf(parent).stream()
                    .filter(key -> key.parent().equals(parent)
                            && (key.onDelete() != Action.RESTRICT || key.onUpdate() != Action.RESTRICT))
                    .map(ReferentialConstraint::child)
                    .filter(reached::add)
                    .forEach(next::add);
        }
        return reached;
    }

    private void requireReversible(Change change) {
        UndoTable table = change.table;
        table.requireReversible(change.op);
        BitSet needed = (BitSet) change.columns.clone();
        needed.or(table.identity);
        change.asParent.forEach(link ->
                link.link().columns().stream().filter(column -> column >= 0).forEach(needed::set));
        Row before = change.before();
        Row after = change.after();
        for (int column : needed.stream().toArray()) {
            if ((change.op.hasBefore() && !before.isKnown(column))
                    || (change.op.hasAfter() && !after.isKnown(column))) {
                throw CisternException.conflict(
                        "The change at offset " + change.offset + " cannot be undone, because its image of "
                                + table.id() + "." + table.name(column)
                                + " is untrusted: the source did not send the value",
                        "For later changes, add the table to the store's setting keep");
            }
            if (change.op == Op.UPDATE && change.columns.get(column) && table.insertOnly.get(column)) {
                throw UndoRequest.refusal(table.id(), "no update can set its column " + table.name(column));
            }
            if (change.op.hasBefore() && change.columns.get(column)) {
                requireLiteral(table, before, column);
            }
        }
        change.cascades().forEach(link -> requireCascadeKnown(change, link.link()));
    }

    private void requireLiteral(UndoTable table, Row row, int column) {
        try {
            dialect.literal(table.column(column), row, column);
        } catch (CisternException e) {
            throw e.at(table.id() + "." + table.name(column));
        }
    }

    /** The source itself reverses an update that cascaded, so that one needs no records. */
    private void requireCascadeKnown(Change change, Link link) {
        TableId child = link.key().child();
        if (!request.notExcluded().test(child)
                || (change.op == Op.UPDATE && link.key().onUpdate() == Action.CASCADE)) {
            return;
        }
        String cause = !isCaptured(child)
                ? "which the store does not capture"
                : dialect.cascadeRecords() == CascadeRecords.NONE
                        ? "and the store has cascades=ignore"
                        : dialect.cascadeRecords() == CascadeRecords.DERIVED
                                        && request.incomplete().contains(child)
                                ? "whose kept rows are not complete yet"
                                : null;
        if (cause != null) {
            throw CisternException.conflict(
                    "The change of " + change.table.id() + " at offset " + change.offset + " may have cascaded into "
                            + child + ", " + cause,
                    "To undo it without those rows, add " + child + " to exclude");
        }
    }

    private boolean isCaptured(TableId table) {
        return captured.computeIfAbsent(table, request.captured()::test);
    }

    private static boolean isSameTransaction(Change one, Change other) {
        return one.transaction.timeMicros() == other.transaction.timeMicros()
                && one.transaction.id().equals(other.transaction.id());
    }

    /** Some sources use an id again. */
    private static String idOf(TransactionInfo transaction) {
        return transaction.timeMicros() + " " + transaction.id();
    }
}
