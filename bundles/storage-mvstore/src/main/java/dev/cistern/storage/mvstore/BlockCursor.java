package dev.cistern.storage.mvstore;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.BlockReader;
import dev.cistern.storage.mvstore.write.TailCache;
import java.time.Duration;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Iterates over a log's records, loading one block at a time. Not thread-safe. */
final class BlockCursor implements LogCursor {
    private final TailCache tail;
    private final LongFunction<Block> blockLoader;
    private BlockReader records = new BlockReader();
    private long nextOffset;

    BlockCursor(TailCache tail, LongFunction<Block> blockLoader, long offset) {
        this.tail = tail;
        this.blockLoader = blockLoader;
        nextOffset = offset;
    }

    @Override
    public @Nullable LogRecord next() {
        LogRecord record = records.next();
        while (record == null) {
            if (LargeRowLimiter.isLarge(records.heldBytes())) {
                // Drop the large block, which an idle cursor would otherwise keep in memory. The next block repeats the
                // begin record of the current transaction.
                records = new BlockReader();
            }
            if (nextOffset >= tail.nextOffset()) {
                return null;
            }
            Block block = blockLoader.apply(nextOffset);
            record = records.start(block, nextOffset).next();
            nextOffset = record == null ? block.nextOffset() : nextOffset;
        }
        nextOffset++;
        return record;
    }

    @Override
    public long nextOffset() {
        return nextOffset;
    }

    @Override
    public boolean await(Duration timeout) throws InterruptedException {
        return tail.await(nextOffset, timeout);
    }
}
