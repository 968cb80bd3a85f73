package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.io.TaggedFields;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A segment's visible end and the source position that matches it, written in the same MVStore commit as the records.
 *
 * <pre>
 * header  nextOffset:varint  latestTime:zigzag  nextSchemaId:varint  firstStored:varint  lastStored:varint
 *         payloadBytes:varint  [length:varint position  length:varint positionText]
 * </pre>
 *
 * @param latestTimeMicros the greatest commit time in the log so far
 * @param firstStoredMillis when this segment received its first record; 0 while it has none
 * @param payloadBytes the stored size of this segment's blocks
 * @param position null until a reader has started
 * @param fields the header's optional fields, which each checkpoint inherits from the previous one
 */
public record Checkpoint(
        long nextOffset,
        long latestTimeMicros,
        int nextSchemaId,
        long firstStoredMillis,
        long lastStoredMillis,
        long payloadBytes,
        @Nullable Position position,
        TaggedFields fields) {
    public static final Checkpoint NEW_LOG = new Checkpoint(0, Long.MIN_VALUE, 1, 0, 0, 0, null, TaggedFields.NONE);

    /** The tags that this release understands. A feature that adds a field to checkpoints lists its tag here. */
    private static final Set<Integer> KNOWN_TAGS = Set.of();

    /** Returns a checkpoint with the same end of the log and a later source position. */
    public Checkpoint at(Position newPosition) {
        return new Checkpoint(
                nextOffset,
                latestTimeMicros,
                nextSchemaId,
                firstStoredMillis,
                lastStoredMillis,
                payloadBytes,
                newPosition,
                fields);
    }

    /**
     * Fails if the segment ends before an offset that it is known to have reached. MVStore silently opens a truncated
     * file at an older commit, so only this check reveals the loss.
     */
    public void requireReaching(Path file, long knownOffset) {
        if (nextOffset < knownOffset) {
            throw StorageErrors.corrupt(file, "it ends at offset " + nextOffset + ", but had reached " + knownOffset);
        }
    }

    /** Returns the first checkpoint of the segment that follows this one. */
    Checkpoint forNextSegment() {
        return new Checkpoint(nextOffset, latestTimeMicros, nextSchemaId, 0, 0, 0, position, fields);
    }

    ByteWriter encode() {
        ByteWriter out = fields.encodeHeader()
                .putVarLong(nextOffset)
                .putSignedVarLong(latestTimeMicros)
                .putVarLong(nextSchemaId)
                .putVarLong(firstStoredMillis)
                .putVarLong(lastStoredMillis)
                .putVarLong(payloadBytes);
        return position == null ? out : out.putSized(position.encode()).putString(position.text());
    }

    static Checkpoint decode(Path file, ByteReader in) {
        TaggedFields fields = TaggedFields.decodeHeader(file, in, KNOWN_TAGS);
        return new Checkpoint(
                in.varLong(),
                in.signedVarLong(),
                in.varInt(),
                in.varLong(),
                in.varLong(),
                in.varLong(),
                in.hasRemaining() ? Position.of(in.sized(), in.string()) : null,
                fields);
    }
}
