package dev.cistern.runtime.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.runtime.commit.RowKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** A read sees an unknown number of the changes after its view, and is appended after all of those changes. */
class ChunkReconcilerTest {
    private static final int KEYS = 6;
    private static final TableDefinition TABLE = new TableDefinition(
            TableId.of("shop", "t"),
            Stream.of("id", "a", "b")
                    .map(name -> Column.of(name, LogicalType.INTEGER))
                    .toList(),
            List.of(0));
    private static final TableSchema SCHEMA = new TableSchema(1, TABLE);

    @Property(seed = "1")
    void eachRowIsEmittedUpToDateUnlessTheLogHasItWholeOrItIsReread(@ForAll long seed) {
        Random random = new Random(seed);
        History history = new History(random);
        history.change(20);
        int viewed = history.changes;
        history.loggedWhole.clear();
        history.change(random.nextInt(6));
        SnapshotChunk chunk = new SnapshotChunk(1 << 20);
        history.rows.values().forEach(row -> put(row, chunk.nextRow()));
        history.change(random.nextInt(6));

        history.concurrentChanges.discardVisibleIn((transaction, after) -> Integer.parseInt(transaction.id()) < viewed);
        ChunkReconciler reconciler =
                history.concurrentChanges.reconcilerFor(TABLE).orElseThrow();
        Map<Long, List<Long>> read = new HashMap<>();
        chunk.drainTo(
                (data, offset, length) -> {
                    Row row = new LogRecord()
                            .wrap(0, data, offset, length, id -> SCHEMA)
                            .after();
                    read.put(row.integer(0), List.of(row.integer(0), row.integer(1), row.integer(2)));
                },
                SCHEMA,
                reconciler);

        assertThat(history.rows.entrySet()).containsAll(read.entrySet());
        assertThat(history.rows.keySet())
                .allMatch(id ->
                        read.containsKey(id) || history.loggedWhole.contains(id) || reconciler.needsReread(keyOf(id)));
    }

    @Test
    void changesUnderAnotherDefinitionCannotBeReconciled() {
        History history = new History(new Random(1));
        history.change(1);

        assertThat(history.concurrentChanges.reconcilerFor(
                        new TableDefinition(TABLE.id(), TABLE.columns().subList(0, 2), TABLE.key())))
                .isEmpty();
    }

    private static RowKey keyOf(long id) {
        ByteWriter cells = new ByteWriter();
        new CellWriter(cells).integer(id);
        return RowKey.of(cells.toByteArray());
    }

    private static void put(List<Long> row, CellWriter cells) {
        row.forEach(cells::integer);
    }

    /** A table and its random changes. Half of the updates do not log the column b. */
    private static final class History {
        final Map<Long, List<Long>> rows = new TreeMap<>();
        final Set<Long> loggedWhole = new HashSet<>();
        final ConcurrentChanges concurrentChanges = new ConcurrentChanges(TABLE.id());
        private final RecordWriter writer = new RecordWriter();
        private final Random random;
        int changes;

        History(Random random) {
            this.random = random;
        }

        void change(int count) {
            for (int i = 0; i < count; i++) {
                long id = random.nextInt(KEYS);
                List<Long> before = rows.remove(id);
                write(id, before);
                ByteWriter record = writer.encoded();
                concurrentChanges.add(
                        new TransactionInfo(String.valueOf(changes++), 0, Fields.NONE),
                        Position.of(new byte[0], ""),
                        SCHEMA,
                        new ByteReader(record.toByteArray()));
            }
        }

        private void write(long id, List<Long> before) {
            boolean wasWhole = loggedWhole.remove(id);
            if (before == null) {
                put(
                        keep(List.of(id, random.nextLong(), random.nextLong()), true),
                        writer.start(Op.INSERT, SCHEMA).images());
            } else if (random.nextInt(4) == 0) {
                put(before, writer.start(Op.DELETE, SCHEMA).images());
            } else {
                long other = random.nextInt(KEYS);
                long to = rows.containsKey(other) ? id : other;
                boolean whole = random.nextBoolean();
                List<Long> after = keep(
                        List.of(to, random.nextLong(), whole ? random.nextLong() : before.get(2)), whole || wasWhole);
                CellWriter cells = writer.start(Op.UPDATE, SCHEMA)
                        .images()
                        .integer(id)
                        .absent()
                        .absent();
                put(after.subList(0, whole ? 3 : 2), cells);
                if (!whole) {
                    cells.absent();
                }
            }
        }

        private List<Long> keep(List<Long> row, boolean whole) {
            rows.put(row.get(0), row);
            if (whole) {
                loggedWhole.add(row.get(0));
            }
            return row;
        }
    }
}
