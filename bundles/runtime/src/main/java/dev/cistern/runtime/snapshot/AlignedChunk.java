package dev.cistern.runtime.snapshot;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.sink.SourceChunk;
import dev.cistern.runtime.commit.RowKey;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The rows of one read, as the concurrent changes have left them at an offset. It is valid until the next read. */
record AlignedChunk(
        TableSchema schema,
        long offset,
        SnapshotChunk rows,
        ChunkReconciler reconciler,
        ScanPosition from,
        ScanPosition to)
        implements SourceChunk {
    @Override
    public Optional<Row> startsAfter() {
        return Optional.of(from.lastKey().row()).filter(key -> key.size() > 0);
    }

    @Override
    public Optional<Row> endsWith() {
        return to.isEnd() ? Optional.empty() : Optional.of(to.lastKey().row());
    }

    @Override
    public List<Row> omittedKeys() {
        return reconciler.supersededKeys().stream().map(RowKey::row).toList();
    }

    @Override
    public int maxRows() {
        return rows.count();
    }

    @Override
    public void forEachRow(Consumer<LogRecord> action) {
        LogRecord record = new LogRecord();
        rows.drainTo(
                (data, start, length) -> action.accept(record.wrap(offset, data, start, length, id -> schema)),
                schema,
                reconciler);
    }
}
