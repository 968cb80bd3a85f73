package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.common.records.Gap;
import java.util.List;
import java.util.function.Consumer;

/**
 * A range of offsets whose transactions a repair could not recover. A transaction with a {@code gap} record takes the
 * last three offsets, and the others become a hole, so a consumer that starts at any offset in the range sees the loss.
 *
 * @param latestTimeMicros at least the commit time of every lost transaction, so that a search by time finds the gap
 */
public record LostRange(long from, long to, long latestTimeMicros, String reason) {
    private static final int GAP_RECORDS = 3;

    public void writeBlocks(long nowMillis, Consumer<Block> target) {
        long gapOffset = to - GAP_RECORDS;
        for (long offset = from; offset < gapOffset; offset += Integer.MAX_VALUE) {
            target.accept(Block.hole(offset, (int) Math.min(gapOffset - offset, Integer.MAX_VALUE), latestTimeMicros));
        }
        BlockBuilder gap = new BlockBuilder();
        gap.start(gapOffset, latestTimeMicros, new ByteReader());
        RecordWriter writer = new RecordWriter();
        Commit commit = Gap.toCommit(List.of(new Gap(null, reason)), "", nowMillis);
        gap.add(commit.transaction().encode(writer));
        commit.changes().drainTo(gap::add);
        gap.add(writer.start(Op.COMMIT).field(Field.POSITION, commit.end()).encoded());
        target.accept(gap.build());
    }
}
