package dev.cistern.storage.mvstore.write;

import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.StoredBlock;
import org.jspecify.annotations.Nullable;

/**
 * A block on its way to the disk.
 *
 * @param encoded null if encoding it is left to the thread that commits
 */
record QueuedBlock(Block block, @Nullable StoredBlock encoded) {}
