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
import dev.cistern.reader.db2.position.Lri;
import dev.cistern.reader.db2.schema.Db2Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Writes the records of one version of one table. */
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
                    "Go on after a gap with cdc:reposition to now, or exclude the table");
        }
        decoder = new Db2RowDecoder(
                table,
                schema(table.columns().size()).columns().stream()
                        .map(Column::name)
                        .collect(Collectors.toSet())::contains);
    }

    public Db2Table table() {
        return table;
    }

    /** The record of a change, valid until the next. An image that the op does not have is ignored. */
    public ByteWriter encode(Op op, RowImage before, RowImage after, Lri lri) {
        int count = Math.max(
                table.certain(),
                Math.max(op.hasBefore() ? decoder.columnsIn(before) : 0, op.hasAfter() ? decoder.columnsIn(after) : 0));
        List<Integer> lacking = new ArrayList<>();
        ByteWriter record = write(op, before, after, lri, count, Map.of(), lacking);
        // A column that the row is too old to have is left out, not looked up.
        lacking.removeIf(index -> index >= decoder.columnsIn(after));
        if (lacking.isEmpty()) {
            return record;
        }
        Map<Integer, Consumer<CellWriter>> found = lookups.read(table, lacking, keyOf(after, lacking.get(0)));
        if (found.isEmpty()) {
            capture.warn(
                    "lookups in " + table.id(),
                    "The log lacks a value of " + table.id() + "."
                            + table.columns().get(lacking.get(0)).name() + " at " + lri
                            + ", and its row is gone. The record lists it as unchanged.");
        }
        return write(op, before, after, lri, count, found, lacking);
    }

    private ByteWriter write(
            Op op,
            RowImage before,
            RowImage after,
            Lri lri,
            int count,
            Map<Integer, Consumer<CellWriter>> found,
            List<Integer> lacking) {
        CellWriter cells = writer.start(op, schema(count))
                .field(Field.LOG_OFFSET, lri.part2())
                .images();
        if (op.hasBefore()) {
            decoder.write(before, count, cells, index -> cells.absent(), index -> {
                // A trusted old value would be shown in place of a new one that is not known.
                if (lacking.contains(index) && !found.containsKey(index)) {
                    cells.untrusted();
                }
            });
        }
        if (op.hasAfter()) {
            decoder.write(
                    after,
                    count,
                    cells,
                    index -> {
                        found.getOrDefault(index, CellWriter::absent).accept(cells);
                        lacking.add(index);
                    },
                    index -> {});
        }
        return writer.encoded();
    }

    private Row keyOf(RowImage image, int needed) {
        ByteWriter key = new ByteWriter();
        if (table.key().isEmpty()
                || !table.key().stream().allMatch(index -> decoder.write(image, index, new CellWriter(key)))) {
            throw CisternException.fatal(
                    "The log lacks the value of " + table.columns().get(needed).name()
                            + ", and the row has no key to look it up by",
                    "Leave the column out with exclude.columns");
        }
        return new Row().read(new ByteReader(key.toByteArray()), table.key().size());
    }

    private TableSchema schema(int count) {
        return schemas.computeIfAbsent(count, unused -> {
            TableSchema schema = capture.schemaOf(table.definition(count));
            // An old row lacks the columns that were added since, and they must not pass for dropped.
            capture.lineage()
                    .observed(
                            table.id(),
                            table.columns().stream()
                                    .map(column -> column.name())
                                    .toList());
            return schema;
        });
    }
}
