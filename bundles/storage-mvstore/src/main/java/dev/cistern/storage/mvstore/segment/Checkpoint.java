package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.storage.mvstore.io.StorageErrors;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A segment's visible end and the source position that belongs to it, written in the same commit as its records.
 *
 * @param latestTimeMicros the greatest commit time in the log so far
 * @param firstStoredMillis when this segment got its first record; 0 while it has none
 * @param payloadBytes the size of this segment's blocks
 * @param position null until a reader has started
 */
public record Checkpoint(
        long nextOffset,
        long latestTimeMicros,
        int nextSchemaId,
        long firstStoredMillis,
        long lastStoredMillis,
        long payloadBytes,
        @Nullable Position position) {
    public static final Checkpoint NEW_LOG = new Checkpoint(0, Long.MIN_VALUE, 1, 0, 0, 0, null);

    /** The same end of the log, at a later place in the source. */
    public Checkpoint at(Position later) {
        return new Checkpoint(
                nextOffset, latestTimeMicros, nextSchemaId, firstStoredMillis, lastStoredMillis, payloadBytes, later);
    }

    /** MVStore opens a cut-off file silently at an older version. */
    public void requireReaching(Path file, long known) {
        if (nextOffset < known) {
            throw StorageErrors.damaged(file, "it ends at offset " + nextOffset + ", but had reached " + known);
        }
    }

    /** How the segment after this one starts. */
    Checkpoint forNextSegment() {
        return new Checkpoint(nextOffset, latestTimeMicros, nextSchemaId, 0, 0, 0, position);
    }

    ByteWriter encode() {
        ByteWriter out = new ByteWriter()
                .putVarLong(nextOffset)
                .putSignedVarLong(latestTimeMicros)
                .putVarLong(nextSchemaId)
                .putVarLong(firstStoredMillis)
                .putVarLong(lastStoredMillis)
                .putVarLong(payloadBytes);
        return position == null ? out : out.putSized(position.encode()).putString(position.text());
    }

    static Checkpoint decode(ByteReader in) {
        return new Checkpoint(
                in.varLong(),
                in.signedVarLong(),
                in.varInt(),
                in.varLong(),
                in.varLong(),
                in.varLong(),
                in.hasRemaining() ? Position.of(in.sized(), in.string()) : null);
    }
}
