package dev.cistern.reader.db2.schema;

import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.reader.db2.decode.Db2Change;
import dev.cistern.reader.db2.decode.Db2Change.Kind;
import dev.cistern.reader.db2.position.Lri;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The user tables as of the last commit that was read, kept in the reader's state. Captured ones have their columns. */
public final class Db2SchemaHistory {
    private static final String PREFIX = "table:";

    private final Capture capture;
    private final Db2Catalogue catalogue;
    private final DdlLookahead later;
    private final Map<Integer, Db2Table> byId = new HashMap<>();

    /** Ids that the catalogue could not explain, until DDL concerns them. */
    private final Set<Integer> nameless = new HashSet<>();

    public Db2SchemaHistory(Capture capture, Db2Catalogue catalogue, DdlLookahead later) {
        this.capture = capture;
        this.catalogue = catalogue;
        this.later = later;
    }

    /** Takes today's tables as far as they are of the place at which a store begins. Db2 can read from the first position. */
    public void begin(Lri readable, Lri place) {
        List<Db2Table> today = catalogue.tables().stream()
                .map(Db2Catalogue.Listing::table)
                .map(table -> capture.matches(table.id()) ? catalogue.withColumns(table) : table)
                .toList();
        later.searchFrom(readable);
        for (Db2Table table : today) {
            Set<Kind> ahead = later.from(place, table.ids());
            if (!ahead.contains(Kind.CREATE)) {
                asOf(null, table, ahead, Kind.CREATE).ifPresent(this::put);
            }
        }
    }

    public void resume() {
        for (String key : capture.state().keys()) {
            if (key.startsWith(PREFIX)) {
                index(Db2Table.decode(capture.state().get(key).orElseThrow()));
            }
        }
    }

    /** Has the filter's patterns judged against the tables that are known. */
    public void checkFilter() {
        Map<TableId, List<String>> columns = new HashMap<>();
        byId.values()
                .forEach(table -> columns.put(
                        table.id(),
                        table.columns().stream().map(column -> column.name()).toList()));
        capture.checkFilter(columns.keySet(), () -> columns);
    }

    public Optional<Db2Table> known(int ids) {
        return Optional.ofNullable(byId.get(ids));
    }

    /** Whether rows under some ids may have to be captured. */
    public boolean mayCapture(int ids) {
        Db2Table table = byId.get(ids);
        return table == null || capture.includes(table.id());
    }

    /** The table of a committed change, with its columns if it is captured and they can be known. */
    public Optional<Db2Table> tableOf(Db2Change change) {
        Db2Table table = byId.get(change.table());
        boolean incomplete = table == null
                ? !nameless.contains(change.table())
                : table.columns().isEmpty() && capture.includes(table.id());
        return incomplete ? reload(change) : Optional.ofNullable(table);
    }

    /** Follows a change of a table's definition, and returns the table after it. */
    public Optional<Db2Table> reload(Db2Change change) {
        Db2Table before = byId.get(change.table());
        Optional<Db2Table> today = catalogue.tableWith(change.table());
        later.searchFrom(change.lri());
        Set<Kind> ahead = later.from(
                change.lri().justAfter(),
                before != null ? before.ids() : today.map(Db2Table::ids).orElse(List.of()));
        boolean stillThere = today.isPresent()
                && !later.from(change.lri().justAfter(), List.of(change.table()))
                        .contains(Kind.DROP);
        // A new partition belongs to a table that is known.
        Db2Table owner =
                before == null && stillThere ? byId.get(today.get().ids().get(0)) : null;
        Optional<Db2Table> after;
        if (owner != null) {
            after = Optional.of(owner.withIds(Stream.concat(owner.ids().stream(), Stream.of(change.table()))
                    .toList()));
        } else if (stillThere) {
            after = asOf(before, today.get(), ahead, change.kind());
        } else {
            after = Optional.ofNullable(before)
                    .filter(table -> change.kind() != Kind.RENAME)
                    .map(table -> change.kind() == Kind.RESHAPE ? table.withoutColumns() : table);
        }
        if (before != null) {
            remove(before);
        }
        after.ifPresentOrElse(this::put, () -> nameless.add(change.table()));
        return after;
    }

    /** Forgets some ids. Returns their table if it is gone with them, and did not only lose a partition. */
    public Optional<Db2Table> drop(int ids) {
        nameless.remove(ids);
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

    /** What today's table says of an earlier time, just after a change; empty if not even its name is known. */
    private static Optional<Db2Table> asOf(@Nullable Db2Table before, Db2Table today, Set<Kind> ahead, Kind change) {
        Db2Table table = today;
        if (ahead.contains(Kind.RENAME) || (before != null && change != Kind.RENAME)) {
            if (before == null || change == Kind.RENAME) {
                return Optional.empty();
            }
            table = table.named(before.id());
        }
        boolean sameStart = before != null && before.isStartOf(today);
        if (ahead.contains(Kind.RESHAPE) && (!sameStart || change == Kind.ADD_COLUMNS)) {
            return Optional.of(
                    before == null || change == Kind.RESHAPE
                            ? table.withoutColumns()
                            : table.withColumnsOf(before, before.certain()));
        }
        int certain = before != null && sameStart ? before.certain() + (change == Kind.ADD_COLUMNS ? 1 : 0) : 1;
        return Optional.of(ahead.contains(Kind.ADD_COLUMNS) ? table.withColumnsOf(today, certain) : table);
    }

    private void put(Db2Table table) {
        capture.state().put(PREFIX + table.ids().get(0), table.encode());
        index(table);
    }

    private void remove(Db2Table table) {
        capture.state().remove(PREFIX + table.ids().get(0));
        table.ids().forEach(byId::remove);
    }

    private void index(Db2Table table) {
        table.ids().forEach(id -> byId.put(id, table));
        table.ids().forEach(nameless::remove);
    }
}
