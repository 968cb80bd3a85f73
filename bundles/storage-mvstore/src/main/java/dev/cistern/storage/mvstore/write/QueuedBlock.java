package dev.cistern.storage.mvstore.write;

import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.StoredBlock;
import org.jspecify.annotations.Nullable;

/**
 * A block that is waiting to be written.
 *
 * @param encoded the stored form; null if the commit thread must encode the block
 */
public record QueuedBlock(Block block, @Nullable StoredBlock encoded) {
    public StoredBlock stored(StoredBlock.Encoder encoder, boolean compress) {
        return encoded != null ? encoded : encoder.encode(block, compress);
    }
}
