package dev.cistern.storage.mvstore.retention;

import dev.cistern.api.CisternException;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import dev.cistern.storage.mvstore.segment.Segments;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rewrites the sealed segments that small commits have left mostly empty. That can take long, so it has another thread than
 * retention. Any thread may close it and read its warning.
 */
public final class SegmentRewriter {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentRewriter.class);

    private final Path folder;
    private final Segments segments;
    private final Consumer<CorruptFileException> onCorruption;

    /** The numbers of the segments in which a rewrite found corruption. They are not rewritten again. */
    private final Set<Long> corruptSegments = new HashSet<>();

    private volatile boolean closed;
    private volatile Optional<String> warning = Optional.empty();

    public SegmentRewriter(Path folder, Segments segments, Consumer<CorruptFileException> onCorruption) {
        this.folder = folder;
        this.segments = segments;
        this.onCorruption = onCorruption;
    }

    /** The failure of the last rewrite. */
    public Optional<String> warning() {
        return warning;
    }

    public synchronized void rewriteNext(LogOptions options) {
        Optional<SegmentInfo> next = segments.sealed().stream()
                .filter(segment -> !closed && !segment.dense() && !corruptSegments.contains(segment.number()))
                .findFirst();
        try {
            next.ifPresent(segment -> segments.rewrite(segment, options.compress(), () -> closed));
            warning = Optional.empty();
        } catch (RuntimeException | OutOfMemoryError e) {
            // Retention may have removed the segment meanwhile.
            next.filter(segment -> !closed && segments.all().contains(segment))
                    .ifPresent(segment -> report(segment, e));
        }
    }

    /** Cancels a rewrite, and waits for it to end. */
    public void close() {
        closed = true;
        synchronized (this) {
            warning = Optional.empty();
        }
    }

    private void report(SegmentInfo segment, Throwable failure) {
        Optional<String> message =
                Optional.ofNullable(CisternException.of(failure).getMessage());
        if (failure instanceof CorruptFileException corruption) {
            corruptSegments.add(segment.number());
            onCorruption.accept(corruption);
        } else if (!message.equals(warning)) {
            LOG.warn("Store {}: a segment could not be rewritten", folder.getFileName(), failure);
            warning = message;
        }
    }
}
