package dev.cistern.sink.jdbc.rows;

import static dev.cistern.sink.jdbc.dialect.TargetValues.NULL;
import static dev.cistern.sink.jdbc.dialect.TargetValues.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.sink.jdbc.Fixtures;
import dev.cistern.sink.jdbc.dialect.TableName;
import dev.cistern.sink.jdbc.dialect.TargetColumn;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import dev.cistern.sink.jdbc.rows.NetChanges.InsertMode;
import dev.cistern.sink.jdbc.rows.NetChanges.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class NetChangesTest {
    private static final List<String> COLUMNS = List.of("a", "b", "c", "d");

    @Property(seed = "1", tries = 500)
    void aSourcesHistoryGivesTheSameRowsAsRowByRow(
            @ForAll long seed, @ForAll @IntRange(max = 2) int keyColumns, @ForAll InsertMode mode) {
        Random random = new Random(seed);
        TableBinding binding = binding(keyColumns);
        ModelTable expected = randomTable(random, binding);
        ModelTable actual = expected.copy();
        List<RowChange> history = new ArrayList<>();
        for (int left = random.nextInt(60); left > 0; left--) {
            RowChange change = randomChange(random, binding);
            if (expected.allowsInSource(change)) {
                expected.apply(change);
                history.add(change);
            }
        }

        assertThat(actual.applyMerged(history, mode)).as("no duplicate key").isTrue();
        assertThat(actual.rows).containsExactlyInAnyOrderElementsOf(expected.rows);
    }

    /** In a replay, inserts meet existing rows, and updates and deletes meet missing ones. */
    @Property(seed = "1", tries = 500)
    void aReplayGivesTheSameRowsAsRowByRowOrFailsOnAPlainInsert(
            @ForAll long seed, @ForAll @IntRange(max = 2) int keyColumns, @ForAll InsertMode mode) {
        Random random = new Random(seed);
        TableBinding binding = binding(keyColumns);
        ModelTable expected = randomTable(random, binding);
        ModelTable actual = expected.copy();
        List<RowChange> history = IntStream.range(0, random.nextInt(30))
                .mapToObj(i -> randomChange(random, binding))
                .toList();
        history.forEach(expected::apply);

        if (actual.applyMerged(history, mode)) {
            assertThat(actual.rows).containsExactlyInAnyOrderElementsOf(expected.rows);
        } else {
            assertThat(mode).isEqualTo(InsertMode.INSERT);
        }
    }

    @Test
    void theChangesOfOneRowBecomeOneWrite() {
        TableBinding binding = binding(1);
        NetChanges net = new NetChanges(binding, InsertMode.INSERT);
        net.merge(change(binding, Op.INSERT, List.of(), List.of(1, 1, 1, 1)));
        net.merge(change(binding, Op.UPDATE, List.of(1), List.of(1, 2, UNKNOWN, NULL)));

        NetChanges.Result result = net.drain();
        assertThat(result.inserts()).extracting(Write::values).containsExactly(List.of(1, 2, 1, NULL));
        assertThat(result).isEqualTo(new NetChanges.Result(List.of(), result.inserts(), List.of(), List.of()));
        assertThat(net.drain().inserts()).isEmpty();
    }

    /** Row by row, both updates would be skipped with a warning. */
    @Test
    void partialUpdatesThatAddUpToAWholeRowCreateAMissingRow() {
        TableBinding binding = binding(1);
        ModelTable table = new ModelTable(binding, new ArrayList<>());
        RowChange first = change(binding, Op.UPDATE, List.of(1), List.of(1, 2, 2, UNKNOWN));
        RowChange second = change(binding, Op.UPDATE, List.of(1), List.of(1, UNKNOWN, 3, 3));
        table.applyMerged(List.of(first, second), InsertMode.UPSERT);

        assertThat(table.rows).containsExactly(List.of(1, 2, 3, 3));
    }

    @Test
    void aKeyChangeIsNeverMerged() {
        TableBinding binding = binding(1);
        RowChange keyChange = change(binding, Op.UPDATE, List.of(1), List.of(2, 0, 0, 0));

        assertThat(new NetChanges(binding, InsertMode.UPSERT).merge(keyChange)).isFalse();
    }

    @Test
    void nothingIsMergedForAnOrderSensitiveTable() {
        TableBinding binding = binding(1);
        binding.orderSensitive = true;
        RowChange insert = change(binding, Op.INSERT, List.of(), List.of(1, 1, 1, 1));

        assertThat(new NetChanges(binding, InsertMode.UPSERT).merge(insert)).isFalse();
    }

    /** Binds a table whose first columns are its key. */
    private static TableBinding binding(int keyColumns) {
        TableDefinition source = new TableDefinition(
                TableId.of("shop", "t"),
                COLUMNS.stream()
                        .map(name -> Column.of(name, LogicalType.INTEGER))
                        .toList(),
                IntStream.range(0, keyColumns).boxed().toList());
        List<TargetColumn> columns = COLUMNS.stream()
                .map(name -> new TargetColumn(name, "bigint", 0, false, false, ""))
                .toList();
        TargetTable target = new TargetTable(
                new TableName("shop", "t"), columns, COLUMNS.subList(0, keyColumns), "", Optional.empty(), false, "");
        return new TableBinding(Fixtures.POSTGRES, source, target, false);
    }

    private static RowChange change(TableBinding binding, Op op, List<Object> before, List<Object> after) {
        return new RowChange(binding, 0, op, 0, before, after);
    }

    private static ModelTable randomTable(Random random, TableBinding binding) {
        ModelTable table = new ModelTable(binding, new ArrayList<>());
        for (int left = random.nextInt(8); left > 0; left--) {
            table.apply(change(binding, Op.READ, List.of(), randomRow(random)));
        }
        return table;
    }

    private static RowChange randomChange(Random random, TableBinding binding) {
        Op op = List.of(Op.INSERT, Op.INSERT, Op.UPDATE, Op.UPDATE, Op.UPDATE, Op.DELETE, Op.READ)
                .get(random.nextInt(7));
        List<Object> before = randomRow(random);
        List<Object> after = randomRow(random);
        boolean keepsKey = random.nextInt(10) > 0;
        boolean partial = random.nextInt(op == Op.UPDATE ? 2 : 20) == 0;
        for (int i = 0; i < after.size(); i++) {
            if (binding.key.contains(i)) {
                after.set(i, keepsKey ? before.get(i) : after.get(i));
            } else if (partial && (i == after.size() - 1 || random.nextBoolean())) {
                // The last column is always unknown, so partial updates never add up to a whole row. That is the one
                // case in which merging differs from row-by-row application, and it has a test of its own.
                after.set(i, UNKNOWN);
            }
        }
        return change(binding, op, op.hasBefore() ? before : List.of(), op.hasAfter() ? after : List.of());
    }

    /** Draws from few values, so that changes often meet the same row. */
    private static List<Object> randomRow(Random random) {
        return new ArrayList<>(
                List.of(random.nextInt(3), random.nextInt(2), random.nextInt(3), random.nextBoolean() ? NULL : 1));
    }

    /** A target table in memory. */
    private record ModelTable(TableBinding binding, List<List<Object>> rows) {
        ModelTable copy() {
            return new ModelTable(binding, new ArrayList<>(rows));
        }

        /** Whether a source with these rows could log the change. */
        boolean allowsInSource(RowChange change) {
            boolean needsFreeKey = !binding.key.isEmpty() && (change.op == Op.INSERT || change.changesKey());
            return (!change.op.hasBefore() || indexOf(change.before) >= 0)
                    && (!needsFreeKey || indexOf(change.after) < 0);
        }

        /** Applies one change by the rules of {@link SingleRowWriter}. */
        void apply(RowChange change) {
            int index = change.op.hasBefore() ? indexOf(change.before) : -1;
            List<Object> previous = index < 0 ? null : rows.remove(index);
            if (change.op != Op.DELETE) {
                upsert(change.op, change.after, previous);
            }
        }

        /** Applies changes as {@link BulkWriter} does. Returns false if a plain insert meets an existing key. */
        boolean applyMerged(List<RowChange> changes, InsertMode mode) {
            NetChanges net = new NetChanges(binding, mode);
            for (RowChange change : changes) {
                if (!net.merge(change)) {
                    if (!write(net.drain())) {
                        return false;
                    }
                    apply(change);
                }
            }
            return write(net.drain());
        }

        private boolean write(NetChanges.Result result) {
            result.deletes()
                    .forEach(key -> rows.removeIf(row -> binding.keyOf(row).equals(key.values())));
            for (Write insert : result.inserts()) {
                if (!binding.key.isEmpty() && indexOf(insert.values()) >= 0) {
                    return false;
                }
                rows.add(insert.values());
            }
            for (Write upsert : result.upserts()) {
                rows.removeIf(row -> binding.keyOf(row).equals(binding.keyOf(upsert.values())));
                rows.add(upsert.values());
            }
            result.partialUpdates().forEach(update -> upsert(update.change().op, update.values(), null));
            return true;
        }

        /** UNKNOWN columns keep the values of {@code previous}, or else of the row that has the image's key. */
        private void upsert(Op op, List<Object> image, List<Object> previous) {
            int index = binding.key.isEmpty() ? -1 : indexOf(image);
            List<Object> replaced = index < 0 ? null : rows.remove(index);
            List<Object> base = previous != null ? previous : replaced;
            if (base != null || op != Op.UPDATE || !image.contains(UNKNOWN)) {
                rows.add(IntStream.range(0, image.size())
                        .mapToObj(i -> image.get(i) != UNKNOWN ? image.get(i) : base == null ? NULL : base.get(i))
                        .toList());
            }
        }

        private int indexOf(List<Object> image) {
            return binding.key.isEmpty()
                    ? rows.indexOf(image)
                    : rows.stream().map(binding::keyOf).toList().indexOf(binding.keyOf(image));
        }
    }
}
