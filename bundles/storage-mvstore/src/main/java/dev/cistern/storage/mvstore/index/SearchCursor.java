package dev.cistern.storage.mvstore.index;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.Order;
import dev.cistern.api.storage.RecordFilter;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.BlockReader;
import dev.cistern.storage.mvstore.write.TailCache;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Returns the records of a search, and loads only the blocks that the index does not rule out. Not thread-safe. */
public final class SearchCursor implements LogCursor {
    private final LogIndex index;
    private final TailCache tail;
    private final LongFunction<Block> blocks;
    private final RecordFilter filter;
    private final Order order;

    /** The matches of the current block, for the newest first. */
    private final Deque<LogRecord> matches = new ArrayDeque<>();

    private BlockReader records = new BlockReader();
    private Candidates candidates = Candidates.NONE;

    /** The offsets that are yet to be searched. */
    private long from;

    private long to;

    public SearchCursor(
            LogIndex index,
            TailCache tail,
            LongFunction<Block> blocks,
            RecordFilter filter,
            OffsetRange range,
            Order order) {
        this.index = index;
        this.tail = tail;
        this.blocks = blocks;
        this.filter = filter;
        this.order = order;
        from = range.from();
        to = Math.max(from, order == Order.OLDEST_FIRST ? range.to() : Math.min(range.to(), tail.nextOffset()));
    }

    @Override
    public @Nullable LogRecord next() {
        return order == Order.OLDEST_FIRST ? nextNewer() : nextOlder();
    }

    @Override
    public long nextOffset() {
        if (order == Order.OLDEST_FIRST) {
            return from;
        }
        return matches.isEmpty() ? to : matches.getLast().offset() + 1;
    }

    @Override
    public boolean await(Duration timeout) throws InterruptedException {
        return !matches.isEmpty() || (from < to && tail.await(from, timeout));
    }

    private @Nullable LogRecord nextNewer() {
        while (from < Math.min(to, tail.nextOffset())) {
            LogRecord record = records.next();
            if (record != null) {
                from++;
                if (filter.test().test(record)) {
                    return record;
                }
            } else if (candidatesAt(from).firstFrom(from) > from) {
                from = Math.min(to, candidates.firstFrom(from));
            } else {
                Block block = load(from);
                records.start(block, from);
                from = block.isHole() ? Math.min(to, block.nextOffset()) : from;
            }
        }
        // Drop the last block, which an idle cursor would otherwise keep in memory.
        records = new BlockReader();
        return null;
    }

    private @Nullable LogRecord nextOlder() {
        while (matches.isEmpty() && from < to) {
            long end = candidatesAt(to - 1).endBefore(to);
            to = Math.max(from, end < to ? end : collectMatches(load(to - 1)));
        }
        return matches.pollLast();
    }

    /** Returns the offset at which the block's searched records start. */
    private long collectMatches(Block block) {
        long start = Math.max(from, block.firstOffset());
        records.start(block, start);
        for (LogRecord record = records.next(); record != null && record.offset() < to; record = records.next()) {
            if (filter.test().test(record)) {
                matches.addLast(record.copy());
            }
        }
        records = new BlockReader();
        return start;
    }

    private Candidates candidatesAt(long offset) {
        if (!candidates.covers(offset)) {
            Set<Long> terms = filter.terms();
            candidates = terms == null
                    ? Candidates.all(new OffsetRange(0, Long.MAX_VALUE))
                    : index.candidatesAround(offset, terms);
        }
        return candidates;
    }

    private Block load(long offset) {
        if (Thread.currentThread().isInterrupted()) {
            throw CisternException.retry("The search was interrupted", "Run it again");
        }
        return blocks.apply(offset);
    }
}
