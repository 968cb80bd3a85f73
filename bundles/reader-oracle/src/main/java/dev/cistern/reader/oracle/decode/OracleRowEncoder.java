package dev.cistern.reader.oracle.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.reader.Capture;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.schema.OracleColumn;
import dev.cistern.reader.oracle.schema.OracleTable;
import dev.cistern.reader.oracle.schema.OracleType;
import dev.cistern.reader.oracle.schema.TableColumns;
import dev.cistern.reader.oracle.transaction.CommittedChangeHandler;
import dev.cistern.support.jdbc.ValueLookups;
import dev.cistern.support.sql.SqlTokens;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the records of one version of one table. */
final class OracleRowEncoder {
    /** What all tables share. */
    record Tools(Capture capture, OracleValueDecoder decoder, OracleValueLookups lookups, RecordWriter writer) {}

    private final OracleTable table;
    private final Tools tools;
    private final TableSchema schema;
    private final ColumnMapper layout;
    private final List<OracleColumn> columns;

    OracleRowEncoder(OracleTable table, Tools tools, Supplier<TableColumns> today) {
        this.table = table;
        this.tools = tools;
        if (!table.shape().isKnown()) {
            throw CisternException.fatal(
                    "The table's columns are not known, and it no longer exists", ColumnMapper.REMEDY);
        }
        schema = tools.capture().schemaOf(table.shape().definition(table.id()));
        layout = new ColumnMapper(table, schema, today);
        columns = layout.columns();
        columns.stream()
                .filter(column -> column.type().kind() == OracleType.OTHER)
                .findFirst()
                .ifPresent(column -> {
                    throw CisternException.fatal(
                            "The column " + column.name() + " is of the type " + column.type()
                                    + ", which LogMiner does not show",
                            "Leave it out with exclude.columns");
                });
    }

    OracleTable table() {
        return table;
    }

    ByteWriter encode(CommittedChangeHandler.RowChange change, long commitScn) {
        Op op = change.op();
        ColumnMapper.@Nullable Value[] before = layout.place(change.before(), change.first(), false);
        ColumnMapper.@Nullable Value[] set = layout.place(change.values(), change.first(), op == Op.INSERT);
        ByteWriter record = tools.writer().encoded();
        CellWriter cells = tools.writer()
                .start(op, schema)
                .field(Field.LOG_OFFSET, change.first().scn())
                .images();
        for (int i = 0; op.hasBefore() && i < before.length; i++) {
            if (!write(i, before[i], cells)) {
                requireOutsideKey(i);
                cells.absent();
            }
        }
        if (!op.hasAfter()) {
            return record;
        }
        int afterStart = record.size();
        List<Integer> lacking = writeAfter(op, set, Map.of(), cells);
        if (!lacking.isEmpty()) {
            Map<Integer, RedoLiteral> found = lookUp(lacking, change, before, set, commitScn);
            record.truncate(afterStart);
            writeAfter(op, set, found, cells);
            requireNoFalseOldValue(lacking, found, before);
        }
        return record;
    }

    /** Returns the columns that were set to a value which is not known. */
    private List<Integer> writeAfter(
            Op op, ColumnMapper.@Nullable Value[] set, Map<Integer, RedoLiteral> found, CellWriter cells) {
        List<Integer> lacking = new ArrayList<>();
        for (int i = 0; i < set.length; i++) {
            RedoLiteral fetched = found.get(i);
            if (fetched != null && write(i, new ColumnMapper.Value(fetched, false), cells)) {
                cells.fetched();
            } else if (!write(i, set[i], cells)) {
                cells.absent();
                if (set[i] != null || op == Op.INSERT) {
                    lacking.add(i);
                }
            }
        }
        return lacking;
    }

    private Map<Integer, RedoLiteral> lookUp(
            List<Integer> lacking,
            CommittedChangeHandler.RowChange change,
            ColumnMapper.@Nullable Value[] before,
            ColumnMapper.@Nullable Value[] set,
            long scn) {
        Map<String, Object> where = new LinkedHashMap<>();
        for (int index : schema.definition().key()) {
            ByteWriter cell = new ByteWriter();
            if (!write(index, set[index] != null ? set[index] : before[index], new CellWriter(cell))) {
                requireOutsideKey(index);
            }
            Row row = new Row().read(new ByteReader(cell.array(), 0, cell.size()), 1);
            where.put(
                    SqlTokens.quote(columns.get(index).name()),
                    ValueLookups.parameter(columns.get(index).type().logical(), row, 0));
        }
        if (where.isEmpty() && RedoRow.isReal(change.rowId())) {
            where.put("ROWID", change.rowId());
        }
        List<OracleColumn> wanted = lacking.stream().map(columns::get).toList();
        Optional<List<RedoLiteral>> values =
                where.isEmpty() ? Optional.empty() : tools.lookups().read(table.id(), wanted, where, scn);
        Map<Integer, RedoLiteral> found = new HashMap<>();
        values.ifPresentOrElse(
                row -> IntStream.range(0, row.size()).forEach(i -> found.put(lacking.get(i), row.get(i))),
                () -> tools.capture()
                        .warn(
                                "lookups in " + table.id(),
                                "The log lacks a value of " + table.id() + "."
                                        + wanted.get(0).name() + " at SCN " + scn
                                        + (where.isEmpty() ? ", and its row has no key" : ", and its row is gone")
                                        + ". The record lists it as unchanged."));
        return found;
    }

    /** A value that is missing after an update would be taken for the one before. */
    private void requireNoFalseOldValue(
            List<Integer> lacking, Map<Integer, RedoLiteral> found, ColumnMapper.@Nullable Value[] before) {
        for (int index : lacking) {
            if (!found.containsKey(index) && write(index, before[index], new CellWriter(new ByteWriter()))) {
                throw CisternException.fatal(
                        "The new value of " + columns.get(index).name() + " is in neither the log nor the table",
                        "Leave it out with exclude.columns, or go on after a gap with cdc:reposition");
            }
        }
    }

    private boolean write(int index, ColumnMapper.@Nullable Value value, CellWriter cells) {
        OracleColumn column = columns.get(index);
        try {
            return value != null && tools.decoder().write(column.type(), value.literal(), value.numbered(), cells);
        } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException | DateTimeException e) {
            // The cause is left out, since it may show the value.
            throw CisternException.fatal(
                    "A value of " + column.name() + " does not fit its type " + column.type(), ColumnMapper.REMEDY);
        }
    }

    private void requireOutsideKey(int index) {
        if (schema.definition().key().contains(index)) {
            throw CisternException.fatal(
                    "The log lacks the key column " + columns.get(index).name(),
                    "Run ALTER TABLE " + SqlTokens.quote(table.id())
                            + " ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS, then go on after a gap with cdc:reposition to now");
        }
    }
}
