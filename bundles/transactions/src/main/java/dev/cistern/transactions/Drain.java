package dev.cistern.transactions;

import dev.cistern.api.memory.LargeRows;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Reads chunks that no transaction holds any more, and frees each as it reaches it. */
final class Drain {
    private static final byte[] NOTHING = {};

    private final ChunkPool pool;
    private final Deque<Chunk> chunks;
    private final Entry entry = new Entry();
    private byte[] data = NOTHING;
    private int at;
    private int end;

    Drain(ChunkPool pool, Deque<Chunk> chunks) {
        this.pool = pool;
        this.chunks = chunks;
    }

    /** The next entry, valid until the next call; null after the last. */
    @Nullable
    Entry next() {
        if (at == end) {
            pool.recycle(data);
            data = NOTHING;
            Chunk chunk = chunks.poll();
            if (chunk == null) {
                return null;
            }
            entry.startingAt(NOTHING, 0);
            LargeRows.reserve(chunk.size);
            data = pool.peek(chunk);
            at = 0;
            end = chunk.size;
            pool.release(chunk);
        }
        at += entry.startingAt(data, at).length();
        return entry;
    }
}
