package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.storage.mvstore.io.ChecksummedFile;
import dev.cistern.storage.mvstore.io.StorageErrors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lists a log's segments, oldest first; the last is the active one. MVStore opens a cut-off file silently at an older
 * version, so the ends kept here are the evidence that nothing is missing.
 */
public record Manifest(String logId, List<SegmentInfo> segments) {
    public static ChecksummedFile fileIn(Path folder) {
        return new ChecksummedFile(folder, "manifest");
    }

    public static Manifest in(Path folder) {
        ChecksummedFile file = fileIn(folder);
        return file.read(Manifest::decode).orElseThrow(() -> StorageErrors.damaged(file.path(), "it is missing"));
    }

    public SegmentInfo active() {
        return segments.get(segments.size() - 1);
    }

    List<SegmentInfo> sealed() {
        return segments.subList(0, segments.size() - 1);
    }

    /** The segment that holds an offset if any does; null if it lies before the first. */
    public @Nullable SegmentInfo holding(long offset) {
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

    Manifest replacing(SegmentInfo old, List<SegmentInfo> successors) {
        List<SegmentInfo> changed = new ArrayList<>(segments);
        int index = changed.indexOf(old);
        changed.remove(index);
        changed.addAll(index, successors);
        return new Manifest(logId, List.copyOf(changed));
    }

    public ByteWriter encode() {
        ByteWriter out = new ByteWriter().putString(logId);
        for (SegmentInfo segment : segments) {
            out.putVarLong(segment.number()).putVarLong(segment.firstOffset()).putVarLong(segment.nextOffset());
            out.putVarLong(segment.lastStoredMillis())
                    .putVarLong(segment.bytes())
                    .put(segment.dense() ? 1 : 0);
        }
        return out;
    }

    public static Manifest decode(ByteReader in) {
        String logId = in.string();
        List<SegmentInfo> segments = new ArrayList<>();
        while (in.hasRemaining()) {
            segments.add(new SegmentInfo(
                    in.varLong(), in.varLong(), in.varLong(), in.varLong(), in.varLong(), in.u8() != 0));
        }
        return new Manifest(logId, List.copyOf(segments));
    }
}
