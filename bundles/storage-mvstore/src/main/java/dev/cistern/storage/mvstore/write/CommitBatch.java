package dev.cistern.storage.mvstore.write;

import dev.cistern.api.model.Position;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The blocks and the progress that one MVStore commit writes.
 *
 * @param progress null if the blocks are only part of an unfinished transaction, and so must not become visible
 */
public record CommitBatch(
        List<QueuedBlock> blocks, @Nullable Progress progress) {
    /**
     * The position and the state at the end of the batch's last transaction.
     *
     * @param state the changed keys; an empty value removes its key
     * @param ticket the number of appends and advances up to this point
     */
    public record Progress(Position position, Map<String, Optional<byte[]>> state, long ticket) {}
}
