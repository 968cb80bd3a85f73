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

/** The surviving changes of one transaction, in log order. An undone change is really removed, not flagged. */
final class ChangeBuffer {
    private final ChunkPool pool;
    private final List<BufferChunk> chunks = new ArrayList<>();
    // Read by other threads for display only.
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
        BufferChunk tail = tailWithRoom(length);
        // An entry that outlived the call would keep its chunk in memory after that is spilled.
        tail.include(
                new BufferEntry().write(pool.edit(tail, length), tail.size, sequence, subtransaction, undoKey, change));
        account(1, length);
        pool.settle(tail);
    }

    /** Removes the changes from a sequence number on. */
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
            byte[] data = pool.peek(chunk);
            for (int end = chunk.size; end > 0; end = entry.start()) {
                if (undoKey.test(entry.endingAt(data, end).undoKey())) {
                    byte[] editable = pool.edit(chunk, 0);
                    System.arraycopy(editable, end, editable, entry.start(), chunk.size - end);
                    shrink(i, 1, end - entry.start());
                    return true;
                }
            }
        }
        return false;
    }

    /** Moves the other buffer's changes in among these. Only the part of this one that overlaps is rewritten. */
    void merge(ChangeBuffer other) {
        if (other.chunks.isEmpty()) {
            return;
        }
        int overlap = chunks.size();
        while (overlap > 0 && chunks.get(overlap - 1).lastSequence > other.chunks.get(0).firstSequence) {
            overlap--;
        }
        CommittedChanges mine = detachFrom(overlap);
        CommittedChanges theirs = other.detachFrom(0);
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
        CommittedChanges all = detachFrom(0);
        for (BufferEntry next = all.next(); next != null; next = all.next()) {
            next.passChangeTo(sink);
        }
        LargeRowLimiter.release();
    }

    private void append(BufferEntry source) {
        BufferChunk tail = tailWithRoom(source.length());
        source.copyTo(pool.edit(tail, source.length()), tail.size);
        tail.include(source);
        account(1, source.length());
    }

    private BufferChunk tailWithRoom(int length) {
        BufferChunk tail = chunks.isEmpty() ? null : chunks.get(chunks.size() - 1);
        if (tail != null && tail.data != null && length <= pool.chunkBytes() - tail.size) {
            return tail;
        }
        BufferChunk fresh = new BufferChunk();
        // After a full chunk another is likely, so skip the steps of growing.
        pool.edit(fresh, tail != null && tail.data != null ? Math.max(length, pool.chunkBytes()) : length);
        chunks.add(fresh);
        return fresh;
    }

    private void removeIf(int index, Predicate<BufferEntry> doomed) {
        BufferChunk chunk = chunks.get(index);
        byte[] data = pool.edit(chunk, 0);
        BufferEntry entry = new BufferEntry();
        int keptBytes = 0;
        int removed = 0;
        int at = 0;
        while (at < chunk.size) {
            int length = entry.startingAt(data, at).length();
            if (doomed.test(entry)) {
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
        account(-removedCount, -removedBytes);
        if (chunk.count == 0) {
            removeChunk(index);
        } else {
            chunk.lastSequence =
                    new BufferEntry().endingAt(pool.peek(chunk), chunk.size).sequence();
        }
    }

    private void removeChunk(int index) {
        BufferChunk chunk = chunks.remove(index);
        account(-chunk.count, -chunk.size);
        pool.release(chunk);
    }

    private CommittedChanges detachFrom(int index) {
        List<BufferChunk> suffix = chunks.subList(index, chunks.size());
        CommittedChanges drain = new CommittedChanges(pool, new ArrayDeque<>(suffix));
        suffix.forEach(chunk -> account(-chunk.count, -chunk.size));
        suffix.clear();
        return drain;
    }

    private void account(long changes, long size) {
        count.lazySet(count.getPlain() + changes);
        bytes.lazySet(bytes.getPlain() + size);
    }
}
