package dev.cistern.runtime.sink;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.sink.CopyComparer;
import dev.cistern.api.sink.Differences;
import dev.cistern.api.sink.SinkPosition;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.api.sink.SourceChunk;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Gives a writer and its comparer only the columns that the sink delivers. */
record ProjectingWriter(SinkWriter writer, RecordProjector projector) implements SinkWriter {
    @Override
    public Optional<SinkPosition> connect() {
        return writer.connect();
    }

    @Override
    public void write(LogRecord record) {
        writer.write(projector.project(record));
    }

    @Override
    public boolean keepsTransactionsWhole() {
        return writer.keepsTransactionsWhole();
    }

    @Override
    public boolean isEmpty() {
        return writer.isEmpty();
    }

    @Override
    public boolean isFull() {
        return writer.isFull();
    }

    @Override
    public void commit(SinkPosition position) {
        writer.commit(position);
    }

    @Override
    public Optional<CopyComparer> comparer() {
        return writer.comparer().map(comparer -> new Comparer(comparer, projector));
    }

    @Override
    public void abort() {
        writer.abort();
    }

    @Override
    public void close() {
        writer.close();
    }

    private record Comparer(CopyComparer comparer, RecordProjector projector) implements CopyComparer {
        @Override
        public void begin(TableSchema table, Matching matching) {
            comparer.begin(projector.project(table), matching);
        }

        @Override
        public Optional<Differences> compare(SourceChunk chunk, Matching matching, boolean forRepair) {
            return comparer.compare(new Chunk(chunk, projector), matching, forRepair);
        }

        @Override
        public void end() {
            comparer.end();
        }
    }

    private record Chunk(SourceChunk chunk, RecordProjector projector) implements SourceChunk {
        @Override
        public TableSchema schema() {
            return projector.project(chunk.schema());
        }

        @Override
        public Optional<Row> startsAfter() {
            return chunk.startsAfter();
        }

        @Override
        public Optional<Row> endsWith() {
            return chunk.endsWith();
        }

        @Override
        public List<Row> omittedKeys() {
            return chunk.omittedKeys();
        }

        @Override
        public int maxRows() {
            return chunk.maxRows();
        }

        @Override
        public void forEachRow(Consumer<LogRecord> action) {
            chunk.forEachRow(row -> action.accept(projector.project(row)));
        }
    }
}
