package dev.cistern.storage.mvstore;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.write.TailCache;
import java.time.Duration;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Iterates over a log's records, loading one block at a time. Not thread-safe. */
final class BlockCursor implements LogCursor {
    private final TailCache tail;
    private final LongFunction<Block> blockLoader;

    private final IntFunction<TableSchema> schemas = this::schema;

    private Map<Integer, TableSchema> blockSchemas = Map.of();
    private ByteReader records = new ByteReader();
    private @Nullable TableSchema lastSchema;
    private LogRecord record = new LogRecord();
    private long nextOffset;

    BlockCursor(TailCache tail, LongFunction<Block> blockLoader, long offset) {
        this.tail = tail;
        this.blockLoader = blockLoader;
        nextOffset = offset;
    }

    @Override
    public @Nullable LogRecord next() {
        while (!records.hasRemaining()) {
            if (LargeRowLimiter.isLarge(records.array().length)) {
                // Drop the large block, which an idle cursor would otherwise keep in memory. The next block repeats the
                // begin record of the current transaction.
                records = new ByteReader();
                record = new LogRecord();
            }
            if (nextOffset >= tail.nextOffset()) {
                return null;
            }
            loadBlock(blockLoader.apply(nextOffset));
        }
        return readRecord(nextOffset++);
    }

    @Override
    public long nextOffset() {
        return nextOffset;
    }

    @Override
    public boolean await(Duration timeout) throws InterruptedException {
        return tail.await(nextOffset, timeout);
    }

    private void loadBlock(Block block) {
        if (block.isHole()) {
            nextOffset = block.nextOffset();
            return;
        }
        blockSchemas = block.schemas();
        records = block.records();
        // Replay the records before the wanted offset, so that the view knows the current transaction.
        ByteReader context = block.context();
        if (context.hasRemaining()) {
            record.wrap(-1, context.array(), context.position(), context.remaining(), schemas);
        }
        for (long offset = block.firstOffset(); offset < nextOffset; offset++) {
            readRecord(offset);
        }
    }

    private LogRecord readRecord(long offset) {
        int length = records.varInt();
        return record.wrap(offset, records.array(), records.skip(length), length, schemas);
    }

    private TableSchema schema(int id) {
        TableSchema schema = lastSchema != null && lastSchema.id() == id ? lastSchema : blockSchemas.get(id);
        if (schema == null) {
            throw CisternException.fatal(
                    "The log is damaged: schema " + id + " is missing near offset " + nextOffset,
                    "Restore the store's folder from a backup");
        }
        lastSchema = schema;
        return schema;
    }
}
