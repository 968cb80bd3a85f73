package dev.cistern.reader.postgres.snapshot;

import dev.cistern.api.model.Position;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.snapshot.View;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An MVCC snapshot from {@code pg_current_snapshot()}. Transaction ids are cut to 32 bits, as in the stream.
 *
 * @param xmax the first id such that neither it nor any later transaction had ended
 */
record XidView(int xmax, Set<Integer> running) implements View {
    /** Reads {@code xmin:xmax:xip,xip}. */
    static XidView parse(String snapshot) {
        List<Integer> ids = Stream.of(snapshot.split("[:,]"))
                .map(id -> (int) Long.parseUnsignedLong(id))
                .toList();
        return new XidView(ids.get(1), Set.copyOf(ids.subList(2, ids.size())));
    }

    /** Whether any transaction other than {@code except} has ended since an earlier view. */
    boolean showsMoreThan(XidView earlier, int except) {
        return IntStream.concat(
                        earlier.running.stream().mapToInt(Integer::intValue),
                        IntStream.range(0, xmax - earlier.xmax).map(i -> earlier.xmax + i))
                .anyMatch(xid -> xid != except && !running.contains(xid));
    }

    @Override
    public boolean shows(TransactionInfo transaction, Position after) {
        int xid = (int) Long.parseLong(transaction.id());
        // Comparing by subtraction stays correct across a wraparound of ids.
        return xid - xmax < 0 && !running.contains(xid);
    }
}
