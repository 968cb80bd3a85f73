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

/** Finds the whole transactions that a damaged segment still holds. */
final class IntactRangeScanner {
    /**
     * Consecutive transactions that are sound.
     *
     * @param latestTimeMicros that of its first block, which is no earlier than any before it
     */
    record Stretch(long from, long to, long latestTimeMicros) {}

    private final Segment source;
    private final long limit;

    /** Looks no further than the limit. */
    IntactRangeScanner(Segment source, long limit) {
        this.source = source;
        this.limit = limit;
    }

    List<Stretch> stretchesFrom(long firstOffset) {
        List<Stretch> stretches = new ArrayList<>();
        Block block = soundBlockFrom(firstOffset);
        while (block != null) {
            long from = Long.MAX_VALUE;
            long to = 0;
            long time = block.latestTimeMicros();
            long reached = block.nextOffset();
            for (; block != null; block = soundBlockAt(reached)) {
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
                stretches.add(new Stretch(from, to, time));
            }
            block = soundBlockFrom(reached);
        }
        return stretches;
    }

    void copy(Stretch stretch, Consumer<Block> target) {
        for (long offset = stretch.from; offset < stretch.to; ) {
            Block block = requireNonNull(source.blockAt(offset));
            target.accept(block.part(offset, Math.min(stretch.to, block.nextOffset())));
            offset = block.nextOffset();
        }
    }

    /** MVStore cannot list the keys of a damaged page, so this probes in growing steps and then walks back. */
    private @Nullable Block soundBlockFrom(long start) {
        Block found = soundBlockAt(start);
        for (long step = 1; found == null && start + step / 2 < limit - 1; step *= 2) {
            found = soundBlockAt(Math.min(start + step, limit - 1));
        }
        while (found != null && found.firstOffset() > start) {
            Block earlier = soundBlockAt(found.firstOffset() - 1);
            if (earlier == null) {
                break;
            }
            found = earlier;
        }
        return found;
    }

    private @Nullable Block soundBlockAt(long offset) {
        StorageErrors.checkNotInterrupted();
        try {
            return offset < limit ? source.blockAt(offset) : null;
        } catch (CorruptFileException e) {
            return null;
        }
    }
}
