package dev.cistern.runtime.snapshot;

import dev.cistern.api.model.CellWriter;
import dev.cistern.api.snapshot.RowSink;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** Divides the rows of one read into chunks, at the scan positions that the scan offers. One thread uses it. */
final class ChunkSplitter implements RowSink {
    /** The rows of one chunk by their indexes, and the scan position after them. */
    @SuppressWarnings("ArrayRecordComponent") // Ranges are never compared or hashed.
    record Range(int from, int to, byte[] position) {}

    private final SnapshotChunk rows;
    private final long maxRows;
    private final long maxBytes;
    private final List<Range> ranges = new ArrayList<>();
    private int firstRow;
    private int firstByte;
    private OptionalLong firstOfferNanos = OptionalLong.empty();

    /** Takes an empty buffer, and the size at which a chunk ends. */
    ChunkSplitter(SnapshotChunk rows, long maxRows, long maxBytes) {
        this.rows = rows;
        this.maxRows = maxRows;
        this.maxBytes = maxBytes;
    }

    @Override
    public CellWriter nextRow() {
        return rows.nextRow();
    }

    @Override
    public void endRow(Supplier<byte[]> scanPosition) {
        if (firstOfferNanos.isEmpty()) {
            firstOfferNanos = OptionalLong.of(System.nanoTime());
        }
        if (rows.count() - firstRow >= maxRows || rows.sizeBytes() - firstByte >= maxBytes) {
            ranges.add(new Range(firstRow, rows.count(), scanPosition.get()));
            firstRow = rows.count();
            firstByte = rows.sizeBytes();
        }
    }

    @Override
    public boolean isFull() {
        return rows.isFull();
    }

    /** When the first row arrived. Empty if there was none, or if the scan offers no positions. */
    OptionalLong firstRowNanos() {
        return firstOfferNanos;
    }

    /** Ends the read at a scan position. There is at least one chunk, and only a read without rows has an empty one. */
    List<Range> finish(byte[] position) {
        if (ranges.isEmpty() || firstRow < rows.count()) {
            ranges.add(new Range(firstRow, rows.count(), position));
        }
        return ranges;
    }
}
