package dev.cistern.runtime.search;

import dev.cistern.api.bytes.Hashes;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.storage.ChangeLog;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The rows of a table without a key that the log has given its consumers, and has not removed since. The log is read
 * backwards, so a row takes memory only from its delete or update back to the record that added it. If too many rows
 * are in memory, half of all rows, chosen by their hash, are left to another pass.
 */
public final class DeliveredRows {
    /** The memory that one removed row takes in the hash map. */
    private static final int ENTRY_BYTES = 80;

    private final TableDefinition table;
    private final RecordsSinceEmpty records;
    private final long maxRemovals;

    /** Searches the log for the table's records, which can take long. */
    public DeliveredRows(ChangeLog log, TableDefinition table, long maxBytes) {
        this.table = table;
        records = new RecordsSinceEmpty(log, table.id());
        maxRemovals = Math.max(1, maxBytes / ENTRY_BYTES);
    }

    /** Passes each row's cells to an action, in the current columns. The result holds only if the table stays idle. */
    public void forEach(Consumer<byte[]> action) {
        Deque<Pass> passes = new ArrayDeque<>();
        passes.push(new Pass(0, 0, Long.MAX_VALUE, passes, action));
        while (!passes.isEmpty()) {
            records.forEachWhile(passes.pop()::visit);
        }
    }

    /** One read of the records, for the rows whose hash ends in the given bits. */
    private final class Pass {
        private final EarlierColumns columns = new EarlierColumns(table);
        private final Map<Long, Long> removalsByHash = new HashMap<>();
        private final long suffix;
        private final Deque<Pass> remainingPasses;
        private final Consumer<byte[]> action;

        /** An earlier pass has already given the action the rows from this offset on. */
        private final long emittedFromOffset;

        private int suffixBits;

        Pass(
                long suffix,
                int suffixBits,
                long emittedFromOffset,
                Deque<Pass> remainingPasses,
                Consumer<byte[]> action) {
            this.suffix = suffix;
            this.suffixBits = suffixBits;
            this.emittedFromOffset = emittedFromOffset;
            this.remainingPasses = remainingPasses;
            this.action = action;
        }

        /** Returns false at an incomplete image, because it is then unknown which older row the record removed. */
        boolean visit(LogRecord record) {
            Op op = record.op();
            if (op == Op.DDL) {
                columns.stepBackOver(record);
                return true;
            }
            Optional<byte[]> after = op.hasAfter() ? columns.after(record) : Optional.empty();
            Optional<byte[]> before = op.hasBefore() ? columns.before(record) : Optional.empty();
            after.ifPresent(row -> emitUnlessRemoved(row, record.offset()));
            before.map(DeliveredRows::hashOf)
                    .filter(this::covers)
                    .ifPresent(hash -> removalsByHash.merge(hash, 1L, Long::sum));
            while (removalsByHash.size() > maxRemovals) {
                halve(record.offset());
            }
            return after.isPresent() == op.hasAfter() && before.isPresent() == op.hasBefore();
        }

        private void emitUnlessRemoved(byte[] row, long offset) {
            long hash = hashOf(row);
            if (removalsByHash.containsKey(hash)) {
                removalsByHash.compute(hash, (same, count) -> count == 1 ? null : count - 1);
            } else if (covers(hash) && offset < emittedFromOffset) {
                action.accept(row);
            }
        }

        private void halve(long offset) {
            long otherSuffix = suffix | (1L << suffixBits);
            suffixBits++;
            remainingPasses.push(
                    new Pass(otherSuffix, suffixBits, Math.min(offset, emittedFromOffset), remainingPasses, action));
            removalsByHash.keySet().removeIf(hash -> !covers(hash));
        }

        private boolean covers(long hash) {
            return (hash & ((1L << suffixBits) - 1)) == suffix;
        }
    }

    private static long hashOf(byte[] row) {
        return Hashes.of(0, row, 0, row.length);
    }
}
