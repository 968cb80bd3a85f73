package dev.cistern.storage.mvstore.index;

import java.util.List;

/**
 * What the index knows about a range of offsets for one search.
 *
 * @param spans the parts of the range that may contain a wanted record, in order
 */
record Candidates(OffsetRange range, List<OffsetRange> spans) {
    static final Candidates NONE = new Candidates(new OffsetRange(0, 0), List.of());

    static Candidates all(OffsetRange range) {
        return new Candidates(range, List.of(range));
    }

    boolean covers(long offset) {
        return offset >= range.from() && offset < range.to();
    }

    /** The first offset from the given one on that may be wanted, or else the range's end. */
    long firstFrom(long offset) {
        return spans.stream()
                .filter(span -> span.to() > offset)
                .mapToLong(span -> Math.max(offset, span.from()))
                .findFirst()
                .orElse(range.to());
    }

    /** The end of the last offsets before the given one that may be wanted, or else the range's start. */
    long endBefore(long offset) {
        return spans.stream()
                .filter(span -> span.from() < offset)
                .mapToLong(span -> Math.min(offset, span.to()))
                .max()
                .orElse(range.from());
    }
}
