package dev.cistern.storage.mvstore.disk;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.storage.Verification;
import java.nio.file.Path;

/** Reads a log back from its files, past every cache, while it is in use. */
public final class Verifier {
    private Verifier() {}

    /** The end must have been visible before the call. */
    public static Verification verify(Path folder, Segments segments, long end) {
        // Reading it checks it.
        new ConsumerFile(folder);
        long first = segments.firstOffset();
        long reached = first;
        long records = 0;
        long bytes = 0;
        int files = 0;
        do {
            Manifest manifest = manifestIn(folder);
            SegmentInfo info = requireNonNullElse(
                    manifest.holding(reached), manifest.segments().get(0));
            long from = Math.max(reached, info.firstOffset());
            long to = Math.max(from, info.equals(manifest.active()) ? end : Math.min(end, info.nextOffset()));
            Segment segment = new Segment(folder.resolve(info.fileName()), false);
            try {
                read(segment, from, to);
                records += to - from;
                bytes += segment.sizeBytes();
                files++;
                reached = to;
            } catch (CisternException e) {
                // Retention or a rewrite may have taken the file away, and a roll may have ended it sooner.
                if (manifestIn(folder).segments().stream()
                        .anyMatch(now -> now.number() == info.number() && now.bytes() == info.bytes())) {
                    throw e;
                }
            } finally {
                segment.retire();
            }
        } while (reached < end);
        return new Verification(files, bytes, first, end, records);
    }

    private static void read(Segment segment, long from, long to) {
        segment.checkpoint();
        segment.read(SegmentFile::state);
        for (long offset = from; offset < to; ) {
            if (Thread.currentThread().isInterrupted()) {
                throw CisternException.retry("The check was interrupted", "Run it again");
            }
            offset = requireNonNull(segment.blockAt(offset)).nextOffset();
        }
    }

    private static Manifest manifestIn(Path folder) {
        SmallFile file = Manifest.fileIn(folder);
        return file.read(Manifest::decode).orElseThrow(() -> Faults.damaged(file.path(), "it is missing"));
    }
}
