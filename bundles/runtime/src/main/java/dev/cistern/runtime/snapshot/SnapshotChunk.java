package dev.cistern.runtime.snapshot;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.snapshot.RowSink;
import dev.cistern.runtime.commit.RowKey;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Buffers the rows of one read until they are appended. Only the snapshot worker's thread uses it. */
final class SnapshotChunk implements RowSink {
    private final ByteWriter rows = new ByteWriter(16 << 10);
    private final CellWriter cells = new CellWriter(rows);
    private final RecordWriter writer = new RecordWriter();
    private long maxBytes;
    private int[] starts = new int[1024];
    private int count;

    SnapshotChunk(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    @Override
    public CellWriter nextRow() {
        if (count == starts.length) {
            starts = Arrays.copyOf(starts, count * 2);
        }
        starts[count++] = rows.size();
        return cells;
    }

    @Override
    public boolean isFull() {
        return rows.size() + 4L * count >= maxBytes;
    }

    int count() {
        return count;
    }

    int sizeBytes() {
        return rows.size();
    }

    /** Empties the chunk. Its buffer is kept for the next read, unless it is far larger than the new limit. */
    SnapshotChunk clear(long nextMaxBytes) {
        maxBytes = nextMaxBytes;
        if (rows.array().length > 2 * maxBytes) {
            rows.clear();
        }
        rows.truncate(0);
        count = 0;
        return this;
    }

    Set<RowKey> keys(TableDefinition definition) {
        Row row = new Row();
        return IntStream.range(0, count)
                .mapToObj(i -> RowKey.of(view(i, row), definition.key()))
                .collect(Collectors.toSet());
    }

    /** The key of the last row that was read. The chunk must have rows. */
    RowKey lastKey(TableDefinition definition) {
        return RowKey.of(view(count - 1, new Row()), definition.key());
    }

    /** Emits a {@code read} record for each row that the reconciler does not leave out. */
    void drainTo(ChangeSink records, TableSchema schema, ChunkReconciler reconciler) {
        drainTo(records, schema, reconciler, 0, count);
    }

    void drainTo(ChangeSink records, TableSchema schema, ChunkReconciler reconciler, int from, int to) {
        Row row = new Row();
        for (int i = from; i < to; i++) {
            CellWriter out = writer.start(Op.READ, schema).images();
            if (reconciler.isEmpty()) {
                records.accept(writer.encoded().put(rows.array(), starts[i], lengthOf(i)));
            } else if (reconciler.write(view(i, row), out)) {
                records.accept(writer.encoded());
            }
        }
        writer.release();
    }

    private Row view(int index, Row into) {
        return into.read(new ByteReader(rows.array(), starts[index], lengthOf(index)), Integer.MAX_VALUE);
    }

    private int lengthOf(int index) {
        return (index + 1 < count ? starts[index + 1] : rows.size()) - starts[index];
    }
}
