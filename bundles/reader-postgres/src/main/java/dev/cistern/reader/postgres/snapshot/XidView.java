package dev.cistern.reader.postgres.snapshot;

import dev.cistern.api.model.Position;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.snapshot.View;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What {@code pg_current_snapshot()} says. Ids are cut to the 32 bits that the stream has.
 *
 * @param xmax neither it nor any later transaction had ended
 */
record XidView(int xmax, Set<Integer> running) implements View {
    /** Reads {@code xmin:xmax:xip,xip}. */
    static XidView parse(String snapshot) {
        List<Integer> ids = Stream.of(snapshot.split("[:,]"))
                .map(id -> (int) Long.parseUnsignedLong(id))
                .toList();
        return new XidView(ids.get(1), Set.copyOf(ids.subList(2, ids.size())));
    }

    /** Whether any transaction but one has ended since an earlier view. */
    boolean showsMoreThan(XidView earlier, int except) {
        return IntStream.concat(
                        earlier.running.stream().mapToInt(Integer::intValue),
                        IntStream.range(0, xmax - earlier.xmax).map(i -> earlier.xmax + i))
                .anyMatch(xid -> xid != except && !running.contains(xid));
    }

    @Override
    public boolean shows(TransactionInfo transaction, Position after) {
        int xid = (int) Long.parseLong(transaction.id());
        // The difference is right across a wraparound.
        return xid - xmax < 0 && !running.contains(xid);
    }
}
