package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.storage.mvstore.io.ChecksummedFile;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.io.TaggedFields;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lists a log's segments, oldest first, of which the last is the active segment. MVStore silently opens a truncated
 * file at an older commit, so the end offsets recorded here are the evidence that no records are missing.
 *
 * <pre>
 * manifest = header  length:varint logId  segment*
 * segment  = number:varint  firstOffset:varint  nextOffset:varint  lastStored:varint  bytes:varint  dense:byte
 * </pre>
 *
 * @param fields the header's optional fields, which are kept when the list of segments changes
 */
public record Manifest(String logId, List<SegmentInfo> segments, TaggedFields fields) {
    /** The tags that this release understands. A feature that adds a field to the manifest lists its tag here. */
    private static final Set<Integer> KNOWN_TAGS = Set.of(Manifest.RETAINED_FROM);

    private static final int RETAINED_FROM = 1;

    public static ChecksummedFile fileIn(Path folder) {
        return new ChecksummedFile(folder, "manifest");
    }

    public static Manifest readFrom(Path folder) {
        ChecksummedFile file = fileIn(folder);
        return file.read(Manifest::decode).orElseThrow(() -> StorageErrors.corrupt(file.path(), "it is missing"));
    }

    /** Returns the offset before which a cluster's leader has given up the records; 0 if it has given up none. */
    public long retainedFrom() {
        return fields.get(RETAINED_FROM)
                .map(value -> new ByteReader(value).varLong())
                .orElse(0L);
    }

    Manifest withRetainedFrom(long offset) {
        return new Manifest(
                logId,
                segments,
                fields.with(RETAINED_FROM, new ByteWriter().putVarLong(offset).toByteArray()));
    }

    public SegmentInfo active() {
        return segments.get(segments.size() - 1);
    }

    List<SegmentInfo> sealed() {
        return segments.subList(0, segments.size() - 1);
    }

    /** Returns the last segment that starts at or before an offset; null if the offset is before the first segment. */
    public @Nullable SegmentInfo segmentAt(long offset) {
        int low = 0;
        int high = segments.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (segments.get(middle).firstOffset() <= offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low == 0 ? null : segments.get(low - 1);
    }

    public Manifest replacing(SegmentInfo old, List<SegmentInfo> successors) {
        List<SegmentInfo> changed = new ArrayList<>(segments);
        int index = changed.indexOf(old);
        changed.remove(index);
        changed.addAll(index, successors);
        return new Manifest(logId, List.copyOf(changed), fields);
    }

    public void writeTo(Path folder) {
        ByteWriter out = fields.encodeHeader().putString(logId);
        for (SegmentInfo segment : segments) {
            out.putVarLong(segment.number()).putVarLong(segment.firstOffset()).putVarLong(segment.nextOffset());
            out.putVarLong(segment.lastStoredMillis())
                    .putVarLong(segment.bytes())
                    .put(segment.dense() ? 1 : 0);
        }
        fileIn(folder).write(out);
    }

    public static Manifest decode(Path file, ByteReader in) {
        TaggedFields fields = TaggedFields.decodeHeader(file, in, KNOWN_TAGS);
        String logId = in.string();
        List<SegmentInfo> segments = new ArrayList<>();
        while (in.hasRemaining()) {
            segments.add(new SegmentInfo(
                    in.varLong(), in.varLong(), in.varLong(), in.varLong(), in.varLong(), in.u8() != 0));
        }
        return new Manifest(logId, List.copyOf(segments), fields);
    }
}
