package dev.cistern.runtime.search;

import dev.cistern.api.storage.Order;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows a table through its renames, or a row through the changes of its key. Both are things with a changing name. */
final class Lineage {
    /**
     * A record at which a name is given up, taken, or both.
     *
     * @param from null if the thing is created
     * @param to null if the thing is removed
     */
    record Move<N>(long offset, @Nullable N from, @Nullable N to) {}

    /** A name, and the offsets at which it belongs to the followed thing. */
    record Span<N>(N name, long from, long to) {
        boolean contains(long offset) {
            return offset >= from && offset < to;
        }
    }

    /** Finds moves in a log. */
    interface Moves<N> {
        /** Returns the nearest move from or to a name, after an offset or before it. */
        Optional<Move<N>> nearest(N name, long offset, Order direction);
    }

    private Lineage() {}

    /**
     * Returns the spans of everything that has ever had a name: that name at all offsets, and the names before and after.
     *
     * @param renames the moves between that name and another one
     */
    static <N> List<Span<N>> of(N name, List<Move<N>> renames, Moves<N> moves) {
        List<Span<N>> spans = new ArrayList<>(List.of(new Span<>(name, 0, Long.MAX_VALUE)));
        for (Move<N> rename : renames) {
            if (name.equals(rename.to())) {
                addEarlier(name, rename, moves, spans);
            } else {
                addLater(name, rename, moves, spans);
            }
        }
        return spans;
    }

    private static <N> void addEarlier(N root, Move<N> rename, Moves<N> moves, List<Span<N>> spans) {
        long end = rename.offset();
        for (N name = rename.from(); name != null && !name.equals(root); ) {
            Move<N> move = moves.nearest(name, end, Order.NEWEST_FIRST).orElse(null);
            boolean arrives = move != null && name.equals(move.to());
            long start = move == null ? 0 : move.offset() + (arrives ? 0 : 1);
            spans.add(new Span<>(name, start, end));
            name = move != null && arrives ? move.from() : null;
            end = start;
        }
    }

    private static <N> void addLater(N root, Move<N> rename, Moves<N> moves, List<Span<N>> spans) {
        long start = rename.offset();
        for (N name = rename.to(); name != null && !name.equals(root); ) {
            Move<N> move = moves.nearest(name, start, Order.OLDEST_FIRST).orElse(null);
            boolean leaves = move != null && name.equals(move.from());
            long end = move == null ? Long.MAX_VALUE : move.offset() + (leaves ? 1 : 0);
            spans.add(new Span<>(name, start, end));
            name = move != null && leaves ? move.to() : null;
            start = end - 1;
        }
    }
}
