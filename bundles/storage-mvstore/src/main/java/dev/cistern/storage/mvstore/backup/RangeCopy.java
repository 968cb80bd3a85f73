package dev.cistern.storage.mvstore.backup;

import dev.cistern.api.CisternException;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.BlockCopier;
import dev.cistern.storage.mvstore.segment.Checkpoint;
import dev.cistern.storage.mvstore.segment.Segment;
import dev.cistern.storage.mvstore.segment.Segments;
import java.nio.file.Path;
import java.util.Map;

/** Copies the last part of one segment of an open log into a new segment file. */
public final class RangeCopy {
    private RangeCopy() {}

    /** Copies the records from {@code from}, where a transaction starts, up to the checkpoint. Returns the file's size. */
    public static long write(Segments segments, long from, Checkpoint end, Map<String, byte[]> state, Path target) {
        Segment.create(target, file -> {
            state.forEach(file::putState);
            segments.schemasAt(from).stream()
                    .filter(schema -> schema.id() < end.nextSchemaId())
                    .forEach(file::put);
            BlockCopier blocks = new BlockCopier(file, /* compress= */ true);
            for (long offset = from; offset < end.nextOffset(); ) {
                Block block = segments.blockAt(offset);
                if (block == null) {
                    throw CisternException.retry(
                            "Retention overtook the copy of the log", "Raise retention.size, or try again");
                }
                blocks.add(block.slice(offset, Math.min(block.nextOffset(), end.nextOffset())));
                offset = block.nextOffset();
            }
            blocks.finish();
            file.commit(end);
        });
        return Segment.sizeOf(target);
    }
}
