package dev.cistern.storage.mvstore.segment;

/** Writes blocks to a new segment, merging small blocks into full ones. It flushes regularly to bound its memory. */
public final class BlockCopier {
    private static final long FLUSH_BYTES = 4 << 20;

    private final SegmentFile target;
    private final boolean compress;
    private final StoredBlock.Encoder encoder = new StoredBlock.Encoder();
    private final BlockBuilder merged = new BlockBuilder();
    private long payloadBytes;
    private long unflushedBytes;

    public BlockCopier(SegmentFile target, boolean compress) {
        this.target = target;
        this.compress = compress;
    }

    public void add(Block next) {
        if (next.isHole()) {
            finish();
            put(next);
        } else {
            merged.addAll(next);
            if (merged.isFull()) {
                finish();
            }
        }
    }

    /** Writes any partly filled block, and returns the stored size of all blocks so far. */
    public long finish() {
        if (!merged.isEmpty()) {
            put(merged.build());
        }
        return payloadBytes;
    }

    private void put(Block block) {
        StoredBlock stored = encoder.encode(block, compress);
        target.put(stored);
        payloadBytes += stored.sizeBytes();
        unflushedBytes += block.sizeBytes();
        if (unflushedBytes > FLUSH_BYTES) {
            target.flush();
            unflushedBytes = 0;
        }
    }
}
