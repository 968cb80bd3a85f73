package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableSchema;
import java.util.HashMap;
import java.util.Map;

/** Collects records into a {@link Block}. Reusable, and not thread-safe. */
public final class BlockBuilder {
    private static final int MAX_VARINT_BYTES = 10;

    private final ByteWriter context = new ByteWriter();
    private final ByteWriter records = new ByteWriter();
    private final Map<Integer, TableSchema> schemas = new HashMap<>();
    private long firstOffset;
    private int count;
    private long latestTimeMicros;

    public boolean isEmpty() {
        return count == 0;
    }

    public boolean isFull() {
        return records.size() >= Block.TARGET_BYTES;
    }

    /**
     * Starts an empty block.
     *
     * @param begin the transaction's {@code begin} record if the block starts inside a transaction, and otherwise empty
     */
    public void start(long offset, long latestTime, ByteReader begin) {
        clear();
        firstOffset = offset;
        latestTimeMicros = latestTime;
        context.put(begin.array(), begin.position(), begin.remaining());
    }

    public void add(byte[] record, int offset, int length) {
        records.putSized(record, offset, length);
        count++;
    }

    public void add(ByteWriter record) {
        add(record.array(), 0, record.size());
    }

    public void addSchema(TableSchema schema) {
        schemas.put(schema.id(), schema);
    }

    /** Appends the records and schemas of the builder whose offsets directly follow this builder's. */
    public void addAll(BlockBuilder next) {
        if (isEmpty()) {
            start(next.firstOffset, next.latestTimeMicros, view(next.context));
        }
        extend(view(next.records), next.count, next.latestTimeMicros);
        schemas.putAll(next.schemas);
    }

    /** Appends the records, but not the schemas, of the block whose offsets directly follow this builder's. */
    void addAll(Block next) {
        if (isEmpty()) {
            start(next.firstOffset(), next.latestTimeMicros(), next.context());
        }
        extend(next.records(), next.count(), next.latestTimeMicros());
    }

    /** Builds the block, and leaves this builder empty. */
    public Block build() {
        ByteWriter body = new ByteWriter(MAX_VARINT_BYTES + context.size() + records.size())
                .putVarLong(context.size())
                .put(context)
                .put(records);
        Block block = new Block(firstOffset, count, latestTimeMicros, view(body), Map.copyOf(schemas));
        clear();
        return block;
    }

    private void extend(ByteReader more, int moreCount, long latestTime) {
        records.put(more.array(), more.position(), more.remaining());
        count += moreCount;
        latestTimeMicros = latestTime;
    }

    private void clear() {
        context.clear();
        records.clear();
        schemas.clear();
        count = 0;
    }

    private static ByteReader view(ByteWriter bytes) {
        return new ByteReader(bytes.array(), 0, bytes.size());
    }
}
