package dev.cistern.runtime.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.admin.SnapshotStatus.State;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.Outcome;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.RowSink;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.runtime.commit.RowKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Drives a {@link SnapshotPlan} as its worker does, and compares its records and its summary with a simple model. */
class SnapshotPlanTest {
    private static final List<String> NAMES = List.of("a", "b", "c");
    private static final long ESTIMATED_ROWS = 100;

    @Property(seed = "1", tries = 200)
    void agreesWithTheModelAcrossRestarts(@ForAll long seed) {
        Random random = new Random(seed);
        Simulation simulation = new Simulation();
        simulation.queue("b");
        for (int step = 0; step < 60; step++) {
            String name = NAMES.get(random.nextInt(NAMES.size()));
            switch (random.nextInt(12)) {
                case 0, 1, 2 -> simulation.queue(name);
                case 3 -> simulation.gap(name);
                case 4 -> simulation.cancel();
                case 5 -> simulation.reload();
                case 6 -> simulation.end(Outcome.FAILED);
                case 7, 8 -> simulation.end(Outcome.DONE);
                default -> simulation.work(random.nextInt(60));
            }
            simulation.verify();
        }
    }

    @Test
    void twoDifferentRequestsMergeAndAStaleListingIsIgnored() {
        SnapshotPlan plan = new Simulation().plan;
        FilterRules first = FilterRules.ofTables("shop.a", "");
        plan.requestAllExcept(first);
        plan.requestAllExcept(first);
        assertThat(plan.unlistedRequest()).contains(first);
        plan.requestAllExcept(FilterRules.ofTables("shop.b", ""));
        plan.queueListed(first, List.of(table("b")));
        assertThat(plan.unlistedRequest()).contains(SnapshotPlan.NO_TABLES);
        assertThat(plan.next()).isEmpty();
        plan.queueListed(SnapshotPlan.NO_TABLES, List.of(table("b"), table("a")));
        assertThat(plan.unlistedRequest()).isEmpty();
        assertThat(plan.next()).contains(table("a"));
    }

    @Test
    void afterTheScanOnlyRowsThatAreStillUnreadAreFollowedToANewKey() {
        Simulation simulation = new Simulation();
        simulation.queue("a");
        simulation.work(0);
        SnapshotPlan plan = simulation.plan;
        plan.keyMoved(key(1), key(2));
        plan.advance(plan.progress().orElseThrow().after(new byte[0], true, 0));
        plan.keyMoved(key(2), key(3));
        plan.keyMoved(key(8), key(9));
        simulation.reload();
        assertThat(simulation.plan.movedKeys(10)).containsExactly(key(3));
        simulation.plan.keyReread(key(3));
        assertThat(simulation.plan.movedKeys(10)).isEmpty();
    }

    private static RowKey key(int value) {
        return RowKey.of(new byte[] {(byte) value});
    }

    private static ListedTable table(String name) {
        return new ListedTable(TableId.of("shop", name), "", ESTIMATED_ROWS);
    }

    /** Applies each operation both to a real plan and to the model, which is the second group of fields. */
    private static final class Simulation {
        private final InMemoryLog log = new InMemoryLog();
        private GapRepairs gaps = new GapRepairs(log);
        private SnapshotPlan plan = new SnapshotPlan(log, gaps);

        private final List<String> records = new ArrayList<>();
        private final TreeSet<String> queued = new TreeSet<>();
        private final Set<String> failed = new HashSet<>();
        private final Set<String> withGap = new HashSet<>();
        private final Set<String> beingRepaired = new HashSet<>();
        private String current;
        private long currentRows;
        private long endedRows;
        private int tablesDone;
        private int tablesCancelled;

        void queue(String name) {
            plan.change(sink -> plan.queue(table(name)));
            if (remaining().isEmpty()) {
                endedRows = 0;
                tablesDone = 0;
                tablesCancelled = 0;
            }
            queued.add(name);
            failed.remove(name);
            if (withGap.contains(name)) {
                beingRepaired.add(name);
            }
        }

        void gap(String name) {
            log.appendGap(table(name).id());
            gaps.recordGap(table(name).id());
            expectGap(name);
        }

        void reload() {
            gaps = new GapRepairs(log);
            plan = new SnapshotPlan(log, gaps);
        }

        /** Begins the next table, restarts the current one, or reads some of its rows. */
        void work(int rows) {
            if (current == null && !queued.isEmpty()) {
                current = queued.pollFirst();
                plan.change(sink -> plan.begin(
                        table(current),
                        new EmptyScan(TableDefinition.nameOnly(table(current).id())),
                        sink));
                records.add("snapshot-begin shop." + current);
            } else if (current != null && queued.contains(current)) {
                plan.change(sink -> plan.end(table(current).id(), Outcome.RESTARTED, "", sink));
                records.add("snapshot-end shop." + current + " restarted");
                current = null;
                currentRows = 0;
            } else if (current != null) {
                plan.change(sink -> plan.advance(plan.progress().orElseThrow().after(new byte[0], false, rows)));
                currentRows += rows;
            }
        }

        void end(Outcome outcome) {
            remaining().stream().findFirst().ifPresent(name -> {
                plan.change(sink -> plan.end(table(name).id(), outcome, "", sink));
                expectEnd(name, outcome);
                tablesDone++;
            });
        }

        void cancel() {
            if (!remaining().isEmpty()) {
                plan.change(plan::cancel);
                tablesCancelled = remaining().size();
                failed.clear();
                remaining().forEach(name -> expectEnd(name, Outcome.CANCELLED));
            }
        }

        void verify() {
            List<String> remaining = remaining();
            State ended = tablesCancelled > 0 ? State.CANCELLED : failed.isEmpty() ? State.DONE : State.FAILED;
            long rowsLeft = ESTIMATED_ROWS * queued.size()
                    + (current == null || queued.contains(current) ? 0 : Math.max(0, ESTIMATED_ROWS - currentRows));
            assertThat(log.records).isEqualTo(records);
            assertThat(plan.next()).isEqualTo(remaining.stream().findFirst().map(SnapshotPlanTest::table));
            SnapshotSummary summary = plan.summary().orElseThrow();
            assertThat(summary.state()).isEqualTo(remaining.isEmpty() ? ended : State.RUNNING);
            assertThat(summary.tablesDone()).isEqualTo(tablesDone);
            assertThat(summary.tablesLeft()).isEqualTo(remaining.size() + tablesCancelled);
            assertThat(summary.rows()).isEqualTo(endedRows + currentRows);
            assertThat(summary.rowsLeft()).isEqualTo(rowsLeft);
            assertThat(summary.error().isEmpty()).isEqualTo(failed.isEmpty());
        }

        private List<String> remaining() {
            return Stream.concat(Stream.ofNullable(current), queued.stream())
                    .distinct()
                    .toList();
        }

        private void expectEnd(String name, Outcome outcome) {
            if (name.equals(current)) {
                records.add("snapshot-end shop." + name + " " + outcome.label());
                endedRows += currentRows;
                current = null;
                currentRows = 0;
            }
            queued.remove(name);
            if (outcome == Outcome.FAILED) {
                failed.add(name);
            }
            if (beingRepaired.remove(name)) {
                withGap.remove(name);
                if (outcome != Outcome.DONE) {
                    expectGap(name);
                }
            }
        }

        private void expectGap(String name) {
            records.add("gap shop." + name);
            withGap.add(name);
            beingRepaired.remove(name);
        }
    }

    private record EmptyScan(TableDefinition definition) implements TableScan {
        @Override
        public String ordering() {
            return "";
        }

        @Override
        public Supplier<Optional<String>> barrier() {
            return Optional::empty;
        }

        @Override
        public byte[] readAfter(byte[] position, int limit, RowSink rows) {
            return position;
        }

        @Override
        public void readByKey(List<Row> keys, RowSink rows) {}
    }
}
