package dev.cistern.storage.mvstore.index;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.storage.TransactionSummary;
import dev.cistern.api.storage.TransactionSummary.TableChanges;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the transactions with the most row changes in consecutive records. The first and the last transaction are
 * kept whatever their size, because they may go on in a neighbouring range. Not thread-safe.
 */
final class LargestTransactions {
    private static final List<Op> COUNTED = List.of(Op.INSERT, Op.UPDATE, Op.DELETE);

    /** Of two transactions with as many changes, the later one counts as larger. */
    private static final Comparator<Counts> BY_SIZE =
            Comparator.<Counts>comparingLong(counts -> counts.changes).thenComparingLong(counts -> counts.offset);

    /** The changes of a transaction, or of its part within a range. */
    private static final class Counts {
        static final long BEGAN_EARLIER = -1;

        final String id;
        final long timeMicros;
        final long offset;
        final Map<String, long[]> byTable = new HashMap<>();
        long changes;

        Counts(String id, long timeMicros, long offset) {
            this.id = id;
            this.timeMicros = timeMicros;
            this.offset = offset;
        }

        void add(String table, int op, long count) {
            byTable.computeIfAbsent(table, unused -> new long[COUNTED.size()])[op] += count;
            changes += count;
        }

        TransactionSummary summary() {
            List<TableChanges> tables = byTable.entrySet().stream()
                    .map(table -> new TableChanges(
                            table.getKey(), table.getValue()[0], table.getValue()[1], table.getValue()[2]))
                    .sorted(Comparator.<TableChanges>comparingLong(
                                    table -> -(table.inserts() + table.updates() + table.deletes()))
                            .thenComparing(TableChanges::name))
                    .toList();
            return new TransactionSummary(
                    id, Instant.ofEpochMilli(Math.floorDiv(timeMicros, 1000)).toString(), offset, changes, tables);
        }
    }

    private final PriorityQueue<Counts> largest = new PriorityQueue<>(BY_SIZE);
    private @Nullable Counts first;
    private @Nullable Counts last;
    private int lastSchemaId;
    private String lastTable = "";

    void add(LogRecord record) {
        TransactionInfo transaction = record.transaction();
        Counts counts = last;
        if (counts == null || record.op() == Op.BEGIN) {
            counts = start(
                    transaction.id(),
                    transaction.timeMicros(),
                    record.op() == Op.BEGIN ? record.offset() : Counts.BEGAN_EARLIER);
        }
        int op = COUNTED.indexOf(record.op());
        if (op >= 0) {
            counts.add(nameOf(requireNonNull(record.schema())), op, 1);
        }
    }

    private String nameOf(TableSchema schema) {
        if (schema.id() != lastSchemaId) {
            lastSchemaId = schema.id();
            lastTable = schema.table().toString();
        }
        return lastTable;
    }

    /** Adds what another instance has encoded for the range that follows. */
    void addAll(ByteReader in) {
        while (in.hasRemaining()) {
            String id = in.string();
            long timeMicros = in.signedVarLong();
            long offset = in.signedVarLong();
            Counts counts = offset == Counts.BEGAN_EARLIER && last != null ? last : start(id, timeMicros, offset);
            for (int tables = in.varInt(); tables > 0; tables--) {
                String table = in.string();
                for (int op = 0; op < COUNTED.size(); op++) {
                    counts.add(table, op, in.varLong());
                }
            }
        }
    }

    /**
     * Encodes the first, the largest and the last transaction.
     *
     * <pre>
     * (id  time:zigzag  offset:zigzag  tables:varint  (table  inserts  updates  deletes)*)*
     * </pre>
     */
    ByteWriter encode() {
        ByteWriter out = new ByteWriter();
        all().forEach(counts -> {
            out.putString(counts.id)
                    .putSignedVarLong(counts.timeMicros)
                    .putSignedVarLong(counts.offset)
                    .putVarLong(counts.byTable.size());
            counts.byTable.forEach((table, byOp) -> {
                out.putString(table);
                LongStream.of(byOp).forEach(out::putVarLong);
            });
        });
        return out;
    }

    List<TransactionSummary> summaries() {
        return all().filter(counts -> counts.changes > 0)
                .sorted(BY_SIZE.reversed())
                .limit(TransactionSummary.MAX_LISTED)
                .map(Counts::summary)
                .toList();
    }

    private Stream<Counts> all() {
        return Stream.of(Stream.ofNullable(first), largest.stream(), Stream.ofNullable(last))
                .flatMap(Function.identity());
    }

    private Counts start(String id, long timeMicros, long offset) {
        if (first == null) {
            first = last;
        } else if (last != null && last.changes > 0) {
            largest.add(last);
            if (largest.size() > TransactionSummary.MAX_LISTED) {
                largest.remove();
            }
        }
        Counts started = new Counts(id, timeMicros, offset);
        last = started;
        return started;
    }
}
