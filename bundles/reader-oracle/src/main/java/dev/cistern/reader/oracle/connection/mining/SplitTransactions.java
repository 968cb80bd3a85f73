package dev.cistern.reader.oracle.connection.mining;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Mines again the transactions that one query has not seen from start to commit. LogMiner shows a statement that writes a LOB or
 * a chained row only once all of its redo is in the mined logs, and then at its first address. So a statement that spans two
 * logs, or two polls, is in the result of neither.
 *
 * <p>The query's rows pass through in order. From the first such commit on they are held back, so that one second pass
 * serves many transactions. Its rows then go first. One miner thread uses an instance, for one query.
 */
final class SplitTransactions implements Consumer<RedoRow> {
    /** Oracle allows 1,000 values after IN. */
    private static final int MAX_SLOTS = 1000;

    private static final int ROW_OVERHEAD_BYTES = 200;

    /** The search for one transaction's rows among those of its undo slot, which only one transaction holds at a time. */
    private static final class Search {
        final RedoRow commit;
        boolean hasBeginning;
        boolean hasEnded;

        Search(RedoRow commit) {
            this.commit = commit;
        }
    }

    private final MiningTask.Request request;
    private final Consumer<RedoRow> sink;

    /** By undo slot, the transactions whose start this query has returned. */
    private final Map<Integer, Long> whole = new HashMap<>();

    private final Map<Integer, Search> searches = new HashMap<>();
    private final List<RedoRow> held = new ArrayList<>();
    private long heldBytes;

    SplitTransactions(MiningTask.Request request, Consumer<RedoRow> sink) {
        this.request = request;
        this.sink = sink;
    }

    @Override
    public void accept(RedoRow row) {
        if (row.address() == 0
                && request.afterAddress() != 0
                && !row.isBoundary()
                && row.operationCode() != RedoRow.MISSING_SCN) {
            // An earlier poll may have returned this change too, so it is left to the second pass.
            whole.remove(row.slot());
            return;
        }
        if (row.operationCode() == RedoRow.START && row.address() != 0) {
            whole.put(row.slot(), row.xid());
        } else if (row.operationCode() == RedoRow.COMMIT) {
            if (!whole.remove(row.slot(), row.xid())
                    && row.xid() != 0
                    && !request.isKnown().test(row)) {
                if (searches.containsKey(row.slot()) || searches.size() == MAX_SLOTS) {
                    flush();
                }
                searches.put(row.slot(), new Search(row));
            }
        }
        held.add(row);
        heldBytes += ROW_OVERHEAD_BYTES + row.sql().length();
        if (searches.isEmpty() || heldBytes > request.bufferBytes()) {
            flush();
        }
    }

    /** Call it after the query's last row. */
    void flush() {
        // A transaction's first log is unknown, so the range doubles until it has the beginning.
        int mined = 0;
        for (long count = request.afterAddress() == 0 ? 1 : 0;
                !unfinishedSlots().isEmpty();
                count = 2 * count + 1) {
            List<RedoLogFile> files = request.pool().logsEndingWith(request.file(), count);
            if (files.size() == mined) {
                break;
            }
            mined = files.size();
            mineAgain(files);
        }
        held.stream().map(this::withPass).forEach(sink);
        held.clear();
        heldBytes = 0;
        searches.clear();
    }

    private void mineAgain(List<RedoLogFile> files) {
        Set<Integer> slots = unfinishedSlots();
        slots.forEach(slot -> requireNonNull(searches.get(slot)).hasEnded = false);
        request.pool().mine(LogMinerQuery.ofSlots(files, slots, this::acceptMinedAgain), request.attempt());
        if (!slots.stream().allMatch(slot -> requireNonNull(searches.get(slot)).hasEnded)) {
            throw CisternException.retry(
                    "LogMiner no longer shows a commit that it has shown in " + request.file(),
                    "Cistern reads that log again");
        }
    }

    /** Each boundary before the commit shows that the transaction began no earlier, and discards the slot's rows so far. */
    private void acceptMinedAgain(RedoRow row) {
        Search search = searches.get(row.slot());
        if (row.operationCode() == RedoRow.MISSING_SCN) {
            sink.accept(row);
        } else if (search == null || search.hasEnded) {
            return;
        } else if (row.operationCode() == RedoRow.COMMIT
                && row.scn() == search.commit.scn()
                && row.xid() == search.commit.xid()) {
            search.hasEnded = true;
        } else if (!row.isBoundary()) {
            if (search.hasBeginning) {
                sink.accept(row.as(row.operationCode(), search.commit.xid(), RedoRow.Pass.SECOND));
            }
        } else if (row.address() != 0 || (row.operationCode() == RedoRow.START && row.xid() == search.commit.xid())) {
            search.hasBeginning = true;
            sink.accept(row.as(RedoRow.START, search.commit.xid(), RedoRow.Pass.SECOND));
        }
    }

    private Set<Integer> unfinishedSlots() {
        return searches.values().stream()
                .filter(search -> !search.hasBeginning)
                .map(search -> search.commit.slot())
                .collect(Collectors.toSet());
    }

    private RedoRow withPass(RedoRow row) {
        Search search = searches.get(row.slot());
        return search == null || !search.commit.equals(row)
                ? row
                : row.as(
                        RedoRow.COMMIT, row.xid(), search.hasBeginning ? RedoRow.Pass.SECOND : RedoRow.Pass.INCOMPLETE);
    }
}
