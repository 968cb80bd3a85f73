package dev.cistern.reader.db2.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.reader.Capture;
import dev.cistern.reader.db2.log.Lri;
import dev.cistern.reader.db2.schema.Db2Table;
import dev.cistern.support.capture.Messages;
import dev.cistern.support.jdbc.ValueLookups;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;

/**
 * Encodes the row changes of one version of one table as Cistern records, and looks up the values that the log lacks.
 * Only the capture thread uses an instance.
 */
public final class Db2RowEncoder {
    private final Db2Table table;
    private final Capture capture;
    private final Db2ValueLookups lookups;
    private final Db2RowDecoder decoder;
    private final RecordWriter writer;
    private final Map<Integer, TableSchema> schemas = new HashMap<>();

    public Db2RowEncoder(Db2Table table, Capture capture, Db2ValueLookups lookups, RecordWriter writer) {
        this.table = table;
        this.capture = capture;
        this.lookups = lookups;
        this.writer = writer;
        if (table.columns().isEmpty()) {
            throw CisternException.fatal(
                    "The table was altered or dropped after this row, and its columns at that time are not known",
                    Messages.EXCLUDE_OR_SKIP);
        }
        List<Column> wanted = schema(table.columns().size()).columns();
        decoder = new Db2RowDecoder(table, wanted.stream().map(Column::name).collect(Collectors.toSet())::contains);
    }

    public Db2Table table() {
        return table;
    }

    /** Returns the record of a change, valid until the next call. An image that the operation lacks is ignored. */
    public ByteWriter encode(Op op, RowImage before, RowImage after, Lri lri) {
        int beforeCount = op.hasBefore() ? decoder.columnCount(before) : 0;
        int afterCount = op.hasAfter() ? decoder.columnCount(after) : 0;
        int columnCount = Math.max(table.confirmedColumns(), Math.max(beforeCount, afterCount));
        List<Integer> missing = new ArrayList<>();
        ByteWriter record = write(op, before, after, lri, columnCount, Map.of(), missing);
        // A column that was added after the row was written is left out, not looked up.
        missing.removeIf(index -> index >= afterCount);
        if (missing.isEmpty()) {
            return record;
        }
        Map<Integer, Consumer<CellWriter>> fetched = lookups.read(table, missing, keyOf(after, missing.get(0)));
        if (fetched.isEmpty()) {
            String column = table.columns().get(missing.get(0)).name();
            ValueLookups.warnNotFound(capture, table.id(), column, lri.toString(), "its row is gone");
        }
        return write(op, before, after, lri, columnCount, fetched, missing);
    }

    private ByteWriter write(
            Op op,
            RowImage before,
            RowImage after,
            Lri lri,
            int columnCount,
            Map<Integer, Consumer<CellWriter>> fetched,
            List<Integer> missing) {
        CellWriter cells = writer.start(op, schema(columnCount))
                .field(Field.LOG_OFFSET, lri.part2())
                .images();
        if (op.hasBefore()) {
            decoder.write(before, columnCount, cells, index -> cells.absent(), index -> {
                // Otherwise the old value would be shown in place of the unknown new value.
                if (missing.contains(index) && !fetched.containsKey(index)) {
                    cells.untrusted();
                }
            });
        }
        if (op.hasAfter()) {
            IntConsumer onMissing = index -> {
                fetched.getOrDefault(index, CellWriter::absent).accept(cells);
                missing.add(index);
            };
            decoder.write(after, columnCount, cells, onMissing, index -> {});
        }
        return writer.encoded();
    }

    private Row keyOf(RowImage image, int missingColumn) {
        ByteWriter key = new ByteWriter();
        if (table.key().isEmpty()
                || !table.key().stream().allMatch(index -> decoder.write(image, index, new CellWriter(key)))) {
            throw CisternException.fatal(
                    "The log lacks the value of "
                            + table.columns().get(missingColumn).name() + ", and the row has no key to look it up by",
                    "Add the column to exclude.columns");
        }
        return new Row().read(new ByteReader(key.toByteArray()), table.key().size());
    }

    private TableSchema schema(int columnCount) {
        return schemas.computeIfAbsent(columnCount, unused -> {
            TableSchema schema = capture.schemaOf(table.definition(columnCount));
            // An old row lacks the columns that were added later. The lineage must not take those columns for dropped.
            capture.lineage().columnsObserved(table.id(), table.columnNames());
            return schema;
        });
    }
}
