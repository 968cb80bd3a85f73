package dev.cistern.runtime.filter;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.RowSink;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.api.snapshot.View;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Masks the rows that snapshots, repairs and comparisons read from the source. */
record MaskingTableReader(TableReader reader, MaskedColumns masked) implements TableReader {
    @Override
    public List<ListedTable> tables() {
        return reader.tables();
    }

    @Override
    public Optional<TableScan> scan(TableId table, UnaryOperator<TableDefinition> projection) {
        AtomicReference<@Nullable TableDefinition> whole = new AtomicReference<>();
        return reader.scan(table, definition -> {
                    whole.set(definition);
                    return projection.apply(definition);
                })
                .map(scan -> masked.maskOf(requireNonNull(whole.get()), scan.definition())
                        .<TableScan>map(mask -> new MaskedScan(scan, mask))
                        .orElse(scan));
    }

    @Override
    public View view() {
        return reader.view();
    }

    @Override
    public BooleanSupplier horizon() {
        return reader.horizon();
    }

    @Override
    public void close() {
        reader.close();
    }

    private record MaskedScan(TableScan scan, TableMask mask) implements TableScan {
        @Override
        public TableDefinition definition() {
            return mask.stored();
        }

        @Override
        public String ordering() {
            return scan.ordering();
        }

        @Override
        public Supplier<Optional<String>> barrier() {
            return scan.barrier();
        }

        @Override
        public byte[] readAfter(byte[] scanPosition, int limit, RowSink rows) {
            return scan.readAfter(scanPosition, limit, new MaskedRows(rows, mask));
        }

        @Override
        public void readByKey(List<Row> keys, RowSink rows) {
            scan.readByKey(keys, new MaskedRows(rows, mask));
        }
    }

    private record MaskedRows(RowSink rows, TableMask mask) implements RowSink {
        @Override
        public CellWriter nextRow() {
            return rows.nextRow().masking(mask);
        }

        @Override
        public void endRow(Supplier<byte[]> scanPosition) {
            rows.endRow(scanPosition);
        }

        @Override
        public boolean isFull() {
            return rows.isFull();
        }
    }
}
