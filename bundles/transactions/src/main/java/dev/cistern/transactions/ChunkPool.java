package dev.cistern.transactions;

import static java.util.Objects.requireNonNull;

import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.common.memory.MemoryBudget;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;

/**
 * Keeps one manager's chunks within the memory budget, by spilling the chunks that have been in memory longest. Only
 * the capture thread uses it.
 */
final class ChunkPool implements AutoCloseable {
    private static final int FIRST_CAPACITY = 1024;
    private static final int MAX_SPARE_ARRAYS = 32;
    private static final int MAX_CHUNK_BYTES = 64 << 10;

    /** The arrays of full-size chunks that were released. All stores share them, so that an idle store holds none. */
    private static final Queue<byte[]> SPARE_ARRAYS = new ArrayBlockingQueue<>(MAX_SPARE_ARRAYS);

    private final MemoryBudget.Account memory;
    private final int chunkBytes;
    private final SpillFile file;
    private final Set<BufferChunk> resident = new LinkedHashSet<>();

    ChunkPool(MemoryBudget budget, SpillFile file) {
        memory = budget.openSpillableAccount();
        // The few chunks that are being worked on cannot be spilled, so each must be a small part of the budget.
        chunkBytes = Integer.highestOneBit((int) Math.max(64, Math.min(MAX_CHUNK_BYTES, budget.limitBytes() / 32)));
        this.file = file;
    }

    int chunkBytes() {
        return chunkBytes;
    }

    /** Returns a chunk's bytes for reading. A spilled chunk is read into a temporary array, and stays spilled. */
    byte[] bytesForReading(BufferChunk chunk) {
        if (chunk.data != null) {
            return chunk.data;
        }
        if (chunk.size > chunkBytes()) {
            makeRoomFor(chunk.size);
        }
        return file.read(requireNonNull(chunk.slot));
    }

    /**
     * Returns a chunk's bytes for writing, with the given number of free bytes at the end. The array is valid only
     * until the next call for another chunk, which may spill this one.
     */
    byte[] bytesForWriting(BufferChunk chunk, int extraBytes) {
        byte[] data = chunk.data;
        int needed = Math.addExact(chunk.size, extraBytes);
        if (data != null && needed <= data.length) {
            return data;
        }
        int preferredCapacity = Math.min(chunkBytes(), Math.max(FIRST_CAPACITY, chunk.size * 4));
        byte[] spare = needed <= chunkBytes() ? SPARE_ARRAYS.poll() : null;
        byte[] grown =
                spare != null && spare.length == chunkBytes() ? spare : new byte[Math.max(needed, preferredCapacity)];
        if (chunk.size > 0) {
            System.arraycopy(bytesForReading(chunk), 0, grown, 0, chunk.size);
        }
        release(chunk);
        memory.add(grown.length);
        spillWhileOverBudget();
        chunk.data = grown;
        resident.add(chunk);
        return grown;
    }

    /**
     * Spills chunks if a large change has exceeded the budget. The reader's {@link LargeRowLimiter} reservation for the
     * change is about to end, so the change may stay in memory only if the budget has room for it.
     */
    void spillIfLarge(BufferChunk chunk) {
        if (LargeRowLimiter.isLarge(chunk.size)) {
            spillWhileOverBudget();
        }
    }

    /** Frees a chunk's memory and its slot in the spill file. */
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

    /** Keeps the array of a released chunk for reuse, to avoid garbage. The caller must no longer read the array. */
    void recycle(byte[] data) {
        if (data.length == chunkBytes()) {
            SPARE_ARRAYS.offer(data);
        }
    }

    /** Spills other chunks before a huge change is loaded, because that change will be copied several times. */
    private void makeRoomFor(int bytes) {
        memory.add(bytes);
        try {
            spillWhileOverBudget();
        } finally {
            memory.add(-bytes);
        }
    }

    private void spillWhileOverBudget() {
        while (memory.isOverBudget() && !resident.isEmpty()) {
            BufferChunk oldest = resident.iterator().next();
            SpillFile.Slot slot = file.write(bytesForReading(oldest), oldest.size);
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
