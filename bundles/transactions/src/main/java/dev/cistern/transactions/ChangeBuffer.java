package dev.cistern.transactions;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.common.memory.LargeRowLimiter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * The changes of one transaction in log order, as a list of chunks. A change that is rolled back is physically removed.
 * Only the capture thread changes the buffer.
 */
final class ChangeBuffer {
    private final ChunkPool pool;
    private final List<BufferChunk> chunks = new ArrayList<>();
    // Other threads read these two counters to list open transactions.
    private final AtomicLong count = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();

    ChangeBuffer(ChunkPool pool) {
        this.pool = pool;
    }

    long count() {
        return count.get();
    }

    long bytes() {
        return bytes.get();
    }

    void add(long sequence, long subtransaction, byte[] undoKey, ByteWriter change) {
        int length = BufferEntry.lengthOf(undoKey, change);
        BufferChunk tail = tailWithSpaceFor(length);
        // The view is not kept in a field, because it would keep the chunk's array in memory after a spill.
        tail.include(new BufferEntry()
                .write(pool.bytesForWriting(tail, length), tail.size, sequence, subtransaction, undoKey, change));
        addToTotals(1, length);
        pool.spillIfLarge(tail);
    }

    /** Removes the changes whose sequence number is at least the given one. */
    void truncate(long sequence) {
        for (int i = chunks.size() - 1; i >= 0 && chunks.get(i).lastSequence >= sequence; i--) {
            if (chunks.get(i).firstSequence >= sequence) {
                removeChunk(i);
            } else {
                removeIf(i, change -> change.sequence() >= sequence);
            }
        }
    }

    void removeSubtransaction(long id) {
        for (int i = chunks.size() - 1; i >= 0; i--) {
            BufferChunk chunk = chunks.get(i);
            if (chunk.minSubtransaction == id && chunk.maxSubtransaction == id) {
                removeChunk(i);
            } else if (chunk.minSubtransaction <= id && id <= chunk.maxSubtransaction) {
                removeIf(i, change -> change.subtransaction() == id);
            }
        }
    }

    boolean removeNewest(Predicate<ByteReader> undoKey) {
        BufferEntry entry = new BufferEntry();
        for (int i = chunks.size() - 1; i >= 0; i--) {
            BufferChunk chunk = chunks.get(i);
            byte[] data = pool.bytesForReading(chunk);
            for (int end = chunk.size; end > 0; end = entry.start()) {
                if (undoKey.test(entry.endingAt(data, end).undoKey())) {
                    byte[] editable = pool.bytesForWriting(chunk, 0);
                    System.arraycopy(editable, end, editable, entry.start(), chunk.size - end);
                    shrink(i, 1, end - entry.start());
                    return true;
                }
            }
        }
        return false;
    }

    /** Moves the other buffer's changes into this buffer, in log order. Only the overlapping chunks are rewritten. */
    void merge(ChangeBuffer other) {
        if (other.chunks.isEmpty()) {
            return;
        }
        int overlap = chunks.size();
        while (overlap > 0 && chunks.get(overlap - 1).lastSequence > other.chunks.get(0).firstSequence) {
            overlap--;
        }
        ChunkDrainer mine = detachFrom(overlap);
        ChunkDrainer theirs = other.detachFrom(0);
        BufferEntry left = mine.next();
        BufferEntry right = theirs.next();
        while (left != null || right != null) {
            if (left != null && (right == null || left.sequence() < right.sequence())) {
                append(left);
                left = mine.next();
            } else {
                append(requireNonNull(right));
                right = theirs.next();
            }
        }
    }

    void drainTo(ChangeSink sink) {
        ChunkDrainer all = detachFrom(0);
        for (BufferEntry next = all.next(); next != null; next = all.next()) {
            next.passChangeTo(sink);
        }
        LargeRowLimiter.release();
    }

    private void append(BufferEntry source) {
        BufferChunk tail = tailWithSpaceFor(source.length());
        source.copyTo(pool.bytesForWriting(tail, source.length()), tail.size);
        tail.include(source);
        addToTotals(1, source.length());
    }

    private BufferChunk tailWithSpaceFor(int length) {
        BufferChunk tail = chunks.isEmpty() ? null : chunks.get(chunks.size() - 1);
        if (tail != null && tail.data != null && length <= pool.chunkBytes() - tail.size) {
            return tail;
        }
        BufferChunk fresh = new BufferChunk();
        // A transaction that has filled one chunk will probably fill another, so allocate the full size at once.
        pool.bytesForWriting(fresh, tail != null && tail.data != null ? Math.max(length, pool.chunkBytes()) : length);
        chunks.add(fresh);
        return fresh;
    }

    private void removeIf(int index, Predicate<BufferEntry> shouldRemove) {
        BufferChunk chunk = chunks.get(index);
        byte[] data = pool.bytesForWriting(chunk, 0);
        BufferEntry entry = new BufferEntry();
        int keptBytes = 0;
        int removed = 0;
        int at = 0;
        while (at < chunk.size) {
            int length = entry.startingAt(data, at).length();
            if (shouldRemove.test(entry)) {
                removed++;
            } else {
                entry.copyTo(data, keptBytes);
                keptBytes += length;
            }
            at += length;
        }
        shrink(index, removed, chunk.size - keptBytes);
    }

    private void shrink(int index, int removedCount, int removedBytes) {
        BufferChunk chunk = chunks.get(index);
        chunk.count -= removedCount;
        chunk.size -= removedBytes;
        addToTotals(-removedCount, -removedBytes);
        if (chunk.count == 0) {
            removeChunk(index);
        } else {
            chunk.lastSequence = new BufferEntry()
                    .endingAt(pool.bytesForReading(chunk), chunk.size)
                    .sequence();
        }
    }

    private void removeChunk(int index) {
        BufferChunk chunk = chunks.remove(index);
        addToTotals(-chunk.count, -chunk.size);
        pool.release(chunk);
    }

    private ChunkDrainer detachFrom(int index) {
        List<BufferChunk> suffix = chunks.subList(index, chunks.size());
        ChunkDrainer drainer = new ChunkDrainer(pool, new ArrayDeque<>(suffix));
        suffix.forEach(chunk -> addToTotals(-chunk.count, -chunk.size));
        suffix.clear();
        return drainer;
    }

    private void addToTotals(long changes, long size) {
        count.lazySet(count.getPlain() + changes);
        bytes.lazySet(bytes.getPlain() + size);
    }
}
