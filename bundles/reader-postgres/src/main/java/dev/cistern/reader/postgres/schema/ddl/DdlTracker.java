package dev.cistern.reader.postgres.schema.ddl;

import dev.cistern.api.model.TableId;
import dev.cistern.reader.postgres.schema.NamedOid;
import dev.cistern.reader.postgres.schema.Relation;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/**
 * Infers DDL by following tables by oid and columns by number. It learns of a change in one of two ways:
 *
 * <ul>
 *   <li>A Relation message shows a new name or other columns. The DDL then precedes the row that follows the message.
 *   <li>A poll of the catalogue shows a difference. The catalogue is ahead of the stream, so the finding waits until the
 *       stream has passed the end of the WAL as it was after the poll.
 * </ul>
 *
 * Only the capture thread uses this class. It must call the methods that take a listener while a transaction is
 * appended, so that the records and the {@link TrackedTables} become durable together.
 */
public final class DdlTracker {
    private final StructureQueries catalogue;
    private final TrackedTables tracked;
    private final Predicate<TableId> captured;
    private final LongConsumer onSkippedRows;

    /** The fingerprint at which each table was last read. */
    private final Map<Long, String> fingerprints = new HashMap<>();

    // The findings of the last poll, and the LSN that they wait for.
    private final Map<Long, TableStructure> changed = new LinkedHashMap<>();
    private final Set<Long> vanished = new HashSet<>();
    private OptionalLong dueLsn = OptionalLong.empty();

    private boolean needsPoll = true;

    /** {@code onSkippedRows} gets the oid of a table that is not followed, and whose rows the filter has left out. */
    public DdlTracker(
            StructureQueries catalogue,
            TrackedTables tracked,
            Predicate<TableId> captured,
            LongConsumer onSkippedRows) {
        this.onSkippedRows = onSkippedRows;
        this.catalogue = catalogue;
        this.tracked = tracked;
        this.captured = captured;
    }

    /** Records the existing tables of a new store. Call it before the slot is created, so that no row precedes it. */
    public void initialize() {
        if (!tracked.hasBaseline()) {
            findDifferences();
            adoptBaseline();
        }
    }

    /** The name under which the log knows a table. It is older than the catalogue's until a rename has been stored. */
    public TableId loggedName(NamedOid table) {
        return tracked.find(table.oid()).map(TableStructure::id).orElse(table.id());
    }

    /**
     * Compares the catalogue with the tracked tables, unless earlier findings are still waiting.
     *
     * @param idle whether no transaction has ended since the previous call
     */
    public void poll(boolean idle) {
        needsPoll |= !idle;
        if (needsPoll && dueLsn.isEmpty()) {
            needsPoll = false;
            findDifferences();
            if (!changed.isEmpty() || !vanished.isEmpty() || !tracked.hasBaseline()) {
                dueLsn = OptionalLong.of(catalogue.session().flushedEndOfWal());
            }
        }
    }

    /** Whether the stream has passed the findings of a poll. */
    public boolean hasFindingsAt(long lsn) {
        return dueLsn.isPresent() && lsn >= dueLsn.getAsLong();
    }

    /** Reports the findings of the last poll. A store that has no baseline yet adopts them as that. */
    public void applyFindings(DdlListener listener) {
        dueLsn = OptionalLong.empty();
        if (!tracked.hasBaseline()) {
            adoptBaseline();
            return;
        }
        vanished.forEach(oid -> tracked.find(oid).ifPresent(table -> drop(table, listener)));
        vanished.clear();
        for (TableStructure live : List.copyOf(changed.values())) {
            follow(live, listener);
            if (!captured.test(live.id())) {
                tracked.remove(live);
            }
        }
        changed.clear();
    }

    /**
     * Reports the DDL that a Relation message reveals.
     *
     * @param key the names of the key's columns
     * @param partition the oid of the partition that the following row belongs to, if the message is for its root
     */
    public void onRelation(
            TableId name, Relation relation, List<String> key, OptionalLong partition, DdlListener listener) {
        long oid = Integer.toUnsignedLong(relation.oid());
        TableStructure before = tracked.find(oid).orElse(null);
        TableStructure after;
        if (before == null) {
            if (!captured.test(name)) {
                onSkippedRows.accept(oid);
                return;
            }
            if (!tracked.hasBaseline() || catalogue.isSentAsPartition(oid)) {
                return;
            }
            after = new RelationMatcher(relation, key, catalogue.read(oid)).firstSeen(name);
        } else if (!captured.test(name) || before.attributes().equals(relation.attributes())) {
            after = before.named(name);
        } else {
            after = new RelationMatcher(relation, key, catalogue.read(oid))
                    .following(before)
                    .named(name);
        }
        if (!after.equals(before)) {
            follow(after, listener);
            discardFinding(oid);
        }
        // The partition is recorded now, so that the next poll notices its loss even if no poll has ever seen it.
        if (partition.isPresent() && !after.members().containsKey(partition.getAsLong())) {
            tracked.put(after.withPartition(partition.getAsLong()));
            readAgain(oid);
        }
    }

    private void findDifferences() {
        Set<Long> followed = new HashSet<>(tracked.oids());
        Map<Long, String> previous = new HashMap<>(fingerprints);
        fingerprints.clear();
        catalogue.fingerprints().forEach((table, fingerprint) -> {
            if (followed.remove(table.oid()) || captured.test(table.id())) {
                fingerprints.put(table.oid(), fingerprint);
            }
        });
        vanished.addAll(followed);
        List<Long> suspects = fingerprints.entrySet().stream()
                .filter(table -> !table.getValue().equals(previous.get(table.getKey())))
                .map(Map.Entry::getKey)
                .toList();
        for (TableStructure live : catalogue.read(suspects)) {
            Optional<TableStructure> known = tracked.find(live.oid());
            // A table that is not published shows no columns. Publishing its whole schema would not change its
            // fingerprint.
            if (live.columns().isEmpty()) {
                fingerprints.remove(live.oid());
            }
            Optional<TableStructure> found = live.columns().isEmpty() || !captured.test(live.id())
                    ? known.map(table -> table.named(live.id()))
                    : Optional.of(live);
            found.filter(table -> !captured.test(table.id())
                            || known.filter(same -> Arrays.equals(same.encode(), table.encode()))
                                    .isEmpty())
                    .ifPresent(table -> changed.put(table.oid(), table));
        }
    }

    private void adoptBaseline() {
        tracked.setBaseline(List.copyOf(changed.values()));
        changed.clear();
    }

    private void follow(TableStructure after, DdlListener listener) {
        tracked.find(after.id())
                .filter(holder -> holder.oid() != after.oid())
                .ifPresent(holder -> releaseName(holder, listener));
        TableStructure before = tracked.find(after.oid()).orElse(null);
        tracked.put(after);
        if (before == null) {
            listener.created(after);
            return;
        }
        if (!before.id().equals(after.id())) {
            listener.renamed(before.id(), after.id());
        }
        if (!before.named(after.id()).equals(after)) {
            StructureChange change = StructureChange.between(before, after, catalogue::mayHoldRows);
            if (!change.isEmpty()) {
                listener.altered(
                        after,
                        change.withRemovedRanges(
                                before,
                                after,
                                catalogue::mayHoldRows,
                                range -> catalogue.hasNoRowsIn(after, range, after.newOrDefaultPartitions(before))));
            }
        }
    }

    /**
     * Another table has taken this one's name, so this one has been dropped or renamed. If its present name is not free
     * yet, as in a swap, it gets a temporary one.
     */
    private void releaseName(TableStructure table, DdlListener listener) {
        Optional<TableId> present = Optional.ofNullable(changed.get(table.oid()))
                .or(() -> catalogue.read(table.oid()))
                .map(TableStructure::id);
        if (present.isEmpty()) {
            drop(table, listener);
            return;
        }
        TableId name = present.filter(free -> !tracked.contains(free))
                .orElse(new TableId(table.id().database(), table.id().schema(), "cistern_renamed_" + table.oid()));
        tracked.put(table.named(name));
        listener.renamed(table.id(), name);
        readAgain(table.oid());
    }

    private void drop(TableStructure table, DdlListener listener) {
        tracked.remove(table);
        listener.dropped(table.id());
    }

    /** The table's finding may be older than what the stream has just shown. */
    private void discardFinding(long oid) {
        changed.remove(oid);
        readAgain(oid);
    }

    private void readAgain(long oid) {
        fingerprints.remove(oid);
        needsPoll = true;
    }
}
