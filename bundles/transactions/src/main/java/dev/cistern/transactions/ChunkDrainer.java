package dev.cistern.transactions;

import dev.cistern.common.memory.LargeRowLimiter;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over the entries of chunks that were detached from their transaction for a commit or a merge. Each chunk is
 * released from the pool when the iteration reaches it.
 */
final class ChunkDrainer {
    private static final byte[] EMPTY = {};

    private final ChunkPool pool;
    private final Deque<BufferChunk> chunks;
    private final BufferEntry entry = new BufferEntry();
    private byte[] data = EMPTY;
    private int position;
    private int end;

    ChunkDrainer(ChunkPool pool, Deque<BufferChunk> chunks) {
        this.pool = pool;
        this.chunks = chunks;
    }

    /** Returns the next entry, which is valid until the next call; null after the last entry. */
    @Nullable
    BufferEntry next() {
        if (position == end) {
            pool.recycle(data);
            data = EMPTY;
            BufferChunk chunk = chunks.poll();
            if (chunk == null) {
                return null;
            }
            entry.startingAt(EMPTY, 0);
            LargeRowLimiter.reserve(chunk.size);
            data = pool.bytesForReading(chunk);
            position = 0;
            end = chunk.size;
            pool.release(chunk);
        }
        position += entry.startingAt(data, position).length();
        return entry;
    }
}
