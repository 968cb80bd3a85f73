package dev.cistern.storage.mvstore.recovery;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Op;
import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the complete transactions that are still readable in a damaged segment, at offsets below the limit. */
record IntactRangeScanner(Segment source, long limit) {
    /**
     * A range of offsets that holds consecutive intact transactions.
     *
     * @param to the offset after the range
     * @param latestTimeMicros the latest commit time as of the range's first block, so no earlier commit is later
     */
    record IntactRange(long from, long to, long latestTimeMicros) {}

    List<IntactRange> rangesFrom(long firstOffset) {
        List<IntactRange> ranges = new ArrayList<>();
        Block block = nextIntactBlock(firstOffset);
        while (block != null) {
            long from = Long.MAX_VALUE;
            long to = 0;
            long time = block.latestTimeMicros();
            long reached = block.nextOffset();
            for (; block != null; block = intactBlockAt(reached)) {
                from = block.isHole() ? Math.min(from, block.firstOffset()) : from;
                ByteReader records = block.records();
                for (long offset = block.firstOffset(); records.hasRemaining(); offset++) {
                    Op op = Op.of(records.slice(records.varInt()).u8());
                    from = op == Op.BEGIN ? Math.min(from, offset) : from;
                    to = op == Op.COMMIT ? offset + 1 : to;
                }
                reached = block.nextOffset();
            }
            if (from < to) {
                ranges.add(new IntactRange(from, to, time));
            }
            block = nextIntactBlock(reached);
        }
        return ranges;
    }

    void copy(IntactRange range, Consumer<Block> target) {
        for (long offset = range.from; offset < range.to; ) {
            Block block = requireNonNull(source.blockAt(offset));
            target.accept(block.slice(offset, Math.min(range.to, block.nextOffset())));
            offset = block.nextOffset();
        }
    }

    /**
     * Finds the next intact block at or after an offset. MVStore cannot list the keys of a damaged page, so this probes
     * ahead in doubling steps, and then walks back over the intact blocks that it skipped.
     */
    private @Nullable Block nextIntactBlock(long start) {
        Block found = intactBlockAt(start);
        for (long step = 1; found == null && start + step / 2 < limit - 1; step *= 2) {
            found = intactBlockAt(Math.min(start + step, limit - 1));
        }
        while (found != null && found.firstOffset() > start) {
            Block earlier = intactBlockAt(found.firstOffset() - 1);
            if (earlier == null) {
                break;
            }
            found = earlier;
        }
        return found;
    }

    private @Nullable Block intactBlockAt(long offset) {
        StorageErrors.checkNotInterrupted();
        try {
            return offset < limit ? source.blockAt(offset) : null;
        } catch (CorruptFileException e) {
            return null;
        }
    }
}
