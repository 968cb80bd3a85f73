package dev.cistern.transactions;

import dev.cistern.common.memory.LargeRowLimiter;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Reads chunks that no transaction holds any more, and frees each as it reaches it. */
final class CommittedChanges {
    private static final byte[] NOTHING = {};

    private final ChunkPool pool;
    private final Deque<BufferChunk> chunks;
    private final BufferEntry entry = new BufferEntry();
    private byte[] data = NOTHING;
    private int at;
    private int end;

    CommittedChanges(ChunkPool pool, Deque<BufferChunk> chunks) {
        this.pool = pool;
        this.chunks = chunks;
    }

    /** The next entry, valid until the next call; null after the last. */
    @Nullable
    BufferEntry next() {
        if (at == end) {
            pool.recycle(data);
            data = NOTHING;
            BufferChunk chunk = chunks.poll();
            if (chunk == null) {
                return null;
            }
            entry.startingAt(NOTHING, 0);
            LargeRowLimiter.reserve(chunk.size);
            data = pool.peek(chunk);
            at = 0;
            end = chunk.size;
            pool.release(chunk);
        }
        at += entry.startingAt(data, at).length();
        return entry;
    }
}
