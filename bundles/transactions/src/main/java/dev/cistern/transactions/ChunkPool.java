package dev.cistern.transactions;

import static java.util.Objects.requireNonNull;

import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.common.memory.MemoryBudget;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Set;

/** Keeps one manager's chunks within the memory budget, by spilling those that came into memory first. */
final class ChunkPool implements AutoCloseable {
    private static final int FIRST_CAPACITY = 1024;
    private static final int MAX_SPARES = 2;
    private static final int MAX_CHUNK_BYTES = 64 << 10;

    private final MemoryBudget.Account memory;
    private final int chunkBytes;
    private final SpillFile file;
    private final Set<BufferChunk> resident = new LinkedHashSet<>();
    private final Deque<byte[]> spares = new ArrayDeque<>();

    ChunkPool(MemoryBudget budget, SpillFile file) {
        memory = budget.openSpillable();
        // Small enough that the chunks in use at one time are a small part of the budget.
        chunkBytes = Integer.highestOneBit((int) Math.max(64, Math.min(MAX_CHUNK_BYTES, budget.limitBytes() / 32)));
        this.file = file;
    }

    int chunkBytes() {
        return chunkBytes;
    }

    /** The chunk's bytes, to read. A spilled chunk stays spilled. */
    byte[] peek(BufferChunk chunk) {
        if (chunk.data != null) {
            return chunk.data;
        }
        if (chunk.size > chunkBytes()) {
            makeRoomFor(chunk.size);
        }
        return file.read(requireNonNull(chunk.slot));
    }

    /** The chunk's bytes, to change, with room for more at the end. Valid until the next call for another chunk. */
    byte[] edit(BufferChunk chunk, int room) {
        byte[] data = chunk.data;
        int needed = Math.addExact(chunk.size, room);
        if (data != null && needed <= data.length) {
            return data;
        }
        int roomy = Math.min(chunkBytes(), Math.max(FIRST_CAPACITY, chunk.size * 4));
        byte[] grown = needed <= chunkBytes() && !spares.isEmpty() ? spares.pop() : new byte[Math.max(needed, roomy)];
        if (chunk.size > 0) {
            System.arraycopy(peek(chunk), 0, grown, 0, chunk.size);
        }
        release(chunk);
        memory.add(grown.length);
        spillWhileOverBudget();
        chunk.data = grown;
        resident.add(chunk);
        return grown;
    }

    /** A chunk with a large change may stay in memory only if the budget has room for it, as its reader's reservation ends. */
    void settle(BufferChunk chunk) {
        if (LargeRowLimiter.isLarge(chunk.size)) {
            spillWhileOverBudget();
        }
    }

    /** Frees the chunk's memory and its place on disk. */
    void release(BufferChunk chunk) {
        if (chunk.data != null) {
            memory.add(-chunk.data.length);
            resident.remove(chunk);
            chunk.data = null;
        }
        if (chunk.slot != null) {
            file.free(chunk.slot);
            chunk.slot = null;
        }
    }

    /** Takes back a released chunk's bytes once nothing looks at them, so that a steady flow makes no garbage. */
    void recycle(byte[] data) {
        if (data.length == chunkBytes() && spares.size() < MAX_SPARES) {
            spares.push(data);
        }
    }

    /** A huge change is about to be copied several times, so others should not stay in memory beside it. */
    private void makeRoomFor(int bytes) {
        memory.add(bytes);
        try {
            spillWhileOverBudget();
        } finally {
            memory.add(-bytes);
        }
    }

    private void spillWhileOverBudget() {
        while (memory.isOver() && !resident.isEmpty()) {
            BufferChunk oldest = resident.iterator().next();
            SpillFile.Slot slot = file.write(peek(oldest), oldest.size);
            release(oldest);
            oldest.slot = slot;
        }
    }

    @Override
    public void close() {
        memory.close();
        resident.clear();
        file.close();
    }
}
