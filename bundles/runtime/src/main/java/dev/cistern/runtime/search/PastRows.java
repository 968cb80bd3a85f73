package dev.cistern.runtime.search;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.bytes.Hashes;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.runtime.commit.RowKey;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one kept table had at an offset, as {@code read} records: its current rows, with the first later change
 * of each reversed. If those changes do not fit in memory, the rows are divided by a hash of their key, and each part
 * takes a pass of its own. Not thread-safe.
 */
final class PastRows implements Supplier<@Nullable LogRecord> {
    /** The difference between the past and the present for one key, or for one row of a table without a key. */
    private static final class Difference {
        byte[] pastRow = {};
        long pastCopies;
    }

    private final PastTable table;
    private final TableSchema schema;
    private final RowSource kept;
    private final @Nullable List<String> key;
    private final HistoryMemory memory;
    private final TransactionInfo transaction;
    private final long offset;
    private final int[] keptColumns;
    private final List<Integer> identity;
    private final long neededBytes;
    private final long passes;
    private final Map<RowKey, Difference> differences = new LinkedHashMap<>();
    private final RecordWriter writer = new RecordWriter();
    private final LogRecord view = new LogRecord();
    private Supplier<@Nullable LogRecord> keptRecords = () -> null;
    private long pass = -1;

    /** Opens the current rows, as the records of a snapshot. */
    interface RowSource {
        Supplier<@Nullable LogRecord> open();
    }

    /**
     * Checks every change since the offset, so that a refusal comes before the first row.
     *
     * @param schema the table's past definition
     * @param key the canonical texts of the one key that is wanted; null for all rows
     */
    PastRows(
            PastTable table,
            TableSchema schema,
            RowSource kept,
            @Nullable List<String> key,
            HistoryMemory memory,
            TransactionInfo transaction,
            long offset) {
        this.table = table;
        this.schema = schema;
        this.kept = kept;
        this.key = key;
        this.memory = memory;
        this.transaction = transaction;
        this.offset = offset;
        keptColumns = table.keptColumns();
        identity = schema.definition().key().isEmpty()
                ? IntStream.range(0, keptColumns.length).boxed().toList()
                : schema.definition().key();
        neededBytes = changes().mapToLong(table::check).sum();
        passes = 1 + neededBytes / memory.bytesPerPass();
    }

    @Override
    public @Nullable LogRecord get() {
        while (pass < passes) {
            byte[] row = nextKeptRow();
            row = row == null ? nextRemovedRow() : row;
            if (row != null) {
                ByteWriter begin = transaction.encode(writer);
                view.wrap(offset, begin.array(), 0, begin.size(), id -> schema);
                writer.start(Op.READ, schema).images().copy(Row.of(row));
                return view.wrap(
                        offset, writer.encoded().array(), 0, writer.encoded().size(), id -> schema);
            }
            memory.close();
            if (++pass < passes) {
                memory.reserve(neededBytes / passes);
                changes().forEach(this::reverse);
                keptRecords = kept.open();
            }
        }
        return null;
    }

    private Stream<LogRecord> changes() {
        return table.changes(key)
                .filter(change -> isWanted(change, change.before()) || isWanted(change, change.after()));
    }

    private boolean isWanted(LogRecord record, Row image) {
        return image.size() > 0
                && (key == null
                        || KeyValues.of(requireNonNull(record.schema()).definition(), image)
                                .equals(key));
    }

    private void reverse(LogRecord change) {
        int[] columns = table.columnsOf(change);
        for (Row image : List.of(change.before(), change.after())) {
            RowKey id = isWanted(change, image) ? idInPass(image, columns) : null;
            if (id == null) {
                continue;
            }
            boolean isFirst = !differences.containsKey(id);
            Difference difference = differences.computeIfAbsent(id, unused -> new Difference());
            if (!isFirst && hasKey()) {
                continue;
            }
            if (image.equals(change.before())) {
                difference.pastRow = cellsOf(image, IntStream.of(columns));
                difference.pastCopies++;
            } else if (!hasKey()) {
                difference.pastCopies--;
            }
        }
    }

    /** A changed row of a table with a key is replaced by its past. Without a key, only its number of copies can differ. */
    private byte @Nullable [] nextKeptRow() {
        for (LogRecord record = keptRecords.get(); record != null; record = keptRecords.get()) {
            RowKey id = record.op() == Op.READ && isWanted(record, record.after())
                    ? idInPass(record.after(), keptColumns)
                    : null;
            if (id == null) {
                continue;
            }
            Difference difference = hasKey() ? differences.remove(id) : differences.get(id);
            if (difference == null || (!hasKey() && difference.pastCopies >= 0)) {
                return cellsOf(record.after(), IntStream.of(keptColumns));
            }
            if (difference.pastCopies++ > 0) {
                return difference.pastRow;
            }
        }
        keptRecords = () -> null;
        return null;
    }

    private byte @Nullable [] nextRemovedRow() {
        for (Iterator<Difference> all = differences.values().iterator(); all.hasNext(); all.remove()) {
            Difference difference = all.next();
            if (difference.pastCopies-- > 0) {
                return difference.pastRow;
            }
        }
        return null;
    }

    private boolean hasKey() {
        return !schema.definition().key().isEmpty();
    }

    /** Identifies a row by its key, or by all its values; null if the row belongs to another pass. */
    private @Nullable RowKey idInPass(Row row, int[] columns) {
        byte[] cells = cellsOf(row, identity.stream().mapToInt(column -> columns[column]));
        return Math.floorMod(Hashes.of(0, cells, 0, cells.length), passes) == pass ? RowKey.of(cells) : null;
    }

    private static byte[] cellsOf(Row row, IntStream columns) {
        ByteWriter out = new ByteWriter(64);
        CellWriter cells = new CellWriter(out);
        columns.forEach(column -> cells.copy(row, column));
        return out.toByteArray();
    }
}
