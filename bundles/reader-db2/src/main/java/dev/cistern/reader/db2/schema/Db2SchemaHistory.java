package dev.cistern.reader.db2.schema;

import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.reader.db2.log.Db2Change;
import dev.cistern.reader.db2.log.Db2Change.Kind;
import dev.cistern.reader.db2.log.Lri;
import dev.cistern.support.capture.SchemaHistoryFormat;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The user tables as of the last commit that was read, kept in the reader's state. Columns are loaded for captured
 * tables. Definitions come from the live catalogue, corrected for the later DDL that {@link DdlLookahead} finds. Only
 * the capture thread uses an instance.
 */
public final class Db2SchemaHistory {

    private final Capture capture;
    private final Db2Catalogue catalogue;
    private final DdlLookahead lookahead;
    private final Map<Integer, Db2Table> byId = new HashMap<>();

    /** Ids that no known table has. They are not looked up again until DDL on them is read. */
    private final Set<Integer> unresolvedIds = new HashSet<>();

    public Db2SchemaHistory(Capture capture, Db2Catalogue catalogue, DdlLookahead lookahead) {
        this.capture = capture;
        this.catalogue = catalogue;
        this.lookahead = lookahead;
    }

    /**
     * Fills the history of a new or repositioned store from the live catalogue.
     *
     * @param searchStart an LRI that Db2 can read from, no later than {@code start}
     * @param start the LRI at which the definitions must hold
     */
    public void initialize(Lri searchStart, Lri start) {
        List<Db2Table> live = catalogue.tables().stream()
                .map(Db2Catalogue.Listing::table)
                .map(table -> capture.matchesFilter(table.id()) ? catalogue.withColumns(table) : table)
                .toList();
        lookahead.searchFrom(searchStart);
        for (Db2Table table : live) {
            Set<Kind> laterDdl = lookahead.ddlFrom(start, table.ids());
            if (!laterDdl.contains(Kind.CREATE)) {
                asOf(null, table, laterDdl, Kind.CREATE).ifPresent(this::put);
            }
        }
    }

    public void resume() {
        SchemaHistoryFormat.entries(capture.state()).map(Db2Table::decode).forEach(this::index);
    }

    /** Checks the filter's patterns against the known tables. */
    public void checkFilter() {
        Map<TableId, List<String>> columns = new HashMap<>();
        byId.values().forEach(table -> columns.put(table.id(), table.columnNames()));
        capture.checkFilter(columns.keySet(), () -> columns);
    }

    public Optional<Db2Table> find(int ids) {
        return Optional.ofNullable(byId.get(ids));
    }

    /** Whether rows with the given ids must be buffered. Rows of an unknown table are, until their commit decides. */
    public boolean mayCapture(int ids) {
        Db2Table table = byId.get(ids);
        return table == null || capture.includes(table.id());
    }

    /**
     * Returns the table of a committed change, with its columns if the table is captured and they can be determined.
     */
    public Optional<Db2Table> tableOf(Db2Change change) {
        Db2Table table = byId.get(change.tableIds());
        boolean incomplete = table == null
                ? !unresolvedIds.contains(change.tableIds())
                : table.columns().isEmpty() && capture.includes(table.id());
        return incomplete ? reload(change) : Optional.ofNullable(table);
    }

    /** Reloads a table from the catalogue, and returns its definition just after the given change. */
    public Optional<Db2Table> reload(Db2Change change) {
        Db2Table before = byId.get(change.tableIds());
        Optional<Db2Table> live = catalogue.findByIds(change.tableIds());
        lookahead.searchFrom(change.lri());
        Lri next = change.lri().justAfter();
        List<Integer> ids =
                before != null ? before.ids() : live.map(Db2Table::ids).orElse(List.of());
        Set<Kind> laterDdl = lookahead.ddlFrom(next, ids);
        boolean stillExists = live.isPresent()
                && !lookahead.ddlFrom(next, List.of(change.tableIds())).contains(Kind.DROP);
        // Unknown ids may be those of a new partition of a known table.
        Db2Table owner =
                before == null && stillExists ? byId.get(live.get().ids().get(0)) : null;
        Optional<Db2Table> after;
        if (owner != null) {
            after = Optional.of(owner.withIds(Stream.concat(owner.ids().stream(), Stream.of(change.tableIds()))
                    .toList()));
        } else if (stillExists) {
            after = asOf(before, live.get(), laterDdl, change.kind());
        } else {
            after = Optional.ofNullable(before)
                    .filter(table -> change.kind() != Kind.RENAME)
                    .map(table -> change.kind() == Kind.ALTER_COLUMNS ? table.withoutColumns() : table);
        }
        if (before != null) {
            remove(before);
        }
        after.ifPresentOrElse(this::put, () -> unresolvedIds.add(change.tableIds()));
        return after;
    }

    /** Forgets a change's ids unless the catalogue still has them under the name that is known. Returns the table if it is forgotten. */
    public Optional<Db2Table> forgetIfReplaced(Db2Change change) {
        unresolvedIds.remove(change.tableIds());
        return find(change.tableIds())
                .filter(known -> catalogue
                        .findByIds(change.tableIds())
                        .filter(live -> live.id().equals(known.id()))
                        .isEmpty())
                .flatMap(known -> drop(change.tableIds()));
    }

    /**
     * Removes the ids of a dropped object. Returns the table if it was dropped, and empty if it only lost a partition.
     */
    public Optional<Db2Table> drop(int ids) {
        unresolvedIds.remove(ids);
        Db2Table table = byId.get(ids);
        if (table == null) {
            return Optional.empty();
        }
        remove(table);
        if (table.ids().get(0) == ids || table.ids().size() == 2) {
            return Optional.of(table);
        }
        put(table.withIds(table.ids().stream().filter(other -> other != ids).toList()));
        return Optional.empty();
    }

    /**
     * Derives a table's definition just after a change from its live definition. Returns empty if a later rename hides
     * even the table's name.
     *
     * @param before the definition before the change; null if the table was unknown
     * @param laterDdl the kinds of DDL on the table between the change and the end of the log
     */
    private static Optional<Db2Table> asOf(@Nullable Db2Table before, Db2Table live, Set<Kind> laterDdl, Kind change) {
        Db2Table table = live;
        if (laterDdl.contains(Kind.RENAME) || (before != null && change != Kind.RENAME)) {
            if (before == null || change == Kind.RENAME) {
                return Optional.empty();
            }
            table = table.withName(before.id());
        }
        boolean samePrefix = before != null && before.isPrefixOf(live);
        if (laterDdl.contains(Kind.ALTER_COLUMNS) && (!samePrefix || change == Kind.ADD_COLUMNS)) {
            return Optional.of(
                    before == null || change == Kind.ALTER_COLUMNS
                            ? table.withoutColumns()
                            : table.withColumnsOf(before, before.confirmedColumns()));
        }
        int confirmedColumns =
                before != null && samePrefix ? before.confirmedColumns() + (change == Kind.ADD_COLUMNS ? 1 : 0) : 1;
        return Optional.of(laterDdl.contains(Kind.ADD_COLUMNS) ? table.withColumnsOf(live, confirmedColumns) : table);
    }

    private void put(Db2Table table) {
        capture.state().put(SchemaHistoryFormat.KEY_PREFIX + table.ids().get(0), table.encode());
        index(table);
    }

    private void remove(Db2Table table) {
        capture.state().remove(SchemaHistoryFormat.KEY_PREFIX + table.ids().get(0));
        table.ids().forEach(byId::remove);
    }

    private void index(Db2Table table) {
        table.ids().forEach(id -> byId.put(id, table));
        table.ids().forEach(unresolvedIds::remove);
    }
}
