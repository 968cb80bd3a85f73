package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TransactionInfo;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Offsets whose transactions are gone. A transaction with a {@code gap} takes the last three, and the rest become a
 * hole, so that whoever reads from any of them learns of the loss.
 *
 * @param latestTimeMicros no earlier than any lost commit, so that a search by time does not pass over the gap
 */
public record LostRange(long from, long to, long latestTimeMicros, String reason) {
    private static final int GAP_RECORDS = 3;

    public void fill(long nowMillis, Consumer<Block> target) {
        long gapOffset = to - GAP_RECORDS;
        for (long offset = from; offset < gapOffset; offset += Integer.MAX_VALUE) {
            target.accept(Block.hole(offset, (int) Math.min(gapOffset - offset, Integer.MAX_VALUE), latestTimeMicros));
        }
        BlockBuilder gap = new BlockBuilder();
        gap.start(gapOffset, latestTimeMicros, new ByteReader());
        RecordWriter writer = new RecordWriter();
        add(gap, new TransactionInfo("gap:" + UUID.randomUUID(), nowMillis * 1000, Fields.NONE).encode(writer));
        add(gap, writer.start(Op.GAP).field(Field.REASON, reason).encoded());
        add(gap, writer.start(Op.COMMIT).field(Field.POSITION, "").encoded());
        target.accept(gap.build());
    }

    private static void add(BlockBuilder block, ByteWriter record) {
        block.add(record.array(), 0, record.size());
    }
}
