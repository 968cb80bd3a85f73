package dev.cistern.storage.mvstore.write;

import dev.cistern.api.model.Position;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one commit writes.
 *
 * @param progress null if the blocks are part of a transaction whose end is still to come
 */
record CommitBatch(List<QueuedBlock> blocks, @Nullable Progress progress) {
    /**
     * The end of the last whole transaction.
     *
     * @param state the changed keys; an empty value removes one
     * @param ticket counts the appends and advances up to here
     */
    record Progress(Position position, Map<String, Optional<byte[]>> state, long ticket) {}
}
