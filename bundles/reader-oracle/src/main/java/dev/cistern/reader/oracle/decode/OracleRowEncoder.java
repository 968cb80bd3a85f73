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
import dev.cistern.reader.oracle.decode.ColumnMapper.Value;
import dev.cistern.reader.oracle.decode.CommittedChangeHandler.RowChange;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.schema.OracleColumn;
import dev.cistern.reader.oracle.schema.OracleTable;
import dev.cistern.reader.oracle.schema.TableColumns;
import dev.cistern.support.capture.Messages;
import dev.cistern.support.jdbc.ValueLookups;
import dev.cistern.support.sql.SqlTokens;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the row changes of one version of one table as Cistern records, and looks up the values that the log lacks.
 * Only the capture thread uses an instance.
 */
final class OracleRowEncoder {
    /** The collaborators that the encoders of all tables share. */
    record Context(Capture capture, OracleValueDecoder decoder, OracleValueLookups lookups, RecordWriter writer) {}

    private final OracleTable table;
    private final Context context;
    private final TableSchema schema;
    private final ColumnMapper mapper;
    private final List<OracleColumn> columns;

    OracleRowEncoder(OracleTable table, Context context, Supplier<TableColumns> liveColumns) {
        this.table = table;
        this.context = context;
        if (!table.layout().isKnown()) {
            throw CisternException.fatal(
                    "The table's columns are not known, and it no longer exists", ColumnMapper.REMEDY);
        }
        schema = context.capture().schemaOf(table.layout().definition(table.id()));
        mapper = new ColumnMapper(table, schema, liveColumns);
        columns = mapper.columns();
        columns.forEach(SelectedValues::requireSupported);
    }

    OracleTable table() {
        return table;
    }

    ByteWriter encode(RowChange change, long commitScn) {
        Op op = change.op();
        @Nullable Value[] before = mapper.map(change.before(), change.first());
        @Nullable
        Value[] assigned = op == Op.INSERT
                ? mapper.mapInsert(change.values(), change.first())
                : mapper.map(change.values(), change.first());
        RecordWriter writer = context.writer().start(op, schema);
        CellWriter cells = writer.field(Field.LOG_OFFSET, change.first().scn()).images();
        ByteWriter record = writer.encoded();
        for (int i = 0; op.hasBefore() && i < before.length; i++) {
            if (!write(i, before[i], cells)) {
                requireNonKeyColumn(i);
                cells.absent();
            }
        }
        if (!op.hasAfter()) {
            return record;
        }
        int afterStart = record.size();
        List<Integer> missing = writeAfter(op, assigned, Map.of(), cells);
        if (!missing.isEmpty()) {
            Map<Integer, RedoLiteral> found = lookUp(missing, change, before, assigned, commitScn);
            record.truncate(afterStart);
            writeAfter(op, assigned, found, cells);
            requireNoStaleValue(missing, found, before);
        }
        return record;
    }

    boolean setsKey(RowChange change) {
        return change.op() == Op.UPDATE
                && schema.definition().key().stream()
                        .map(index -> columns.get(index).name())
                        .anyMatch(name -> change.values().containsKey(name)
                                || change.values().containsKey(mapper.numberOf(name)));
    }

    /**
     * Encodes a change whose SQL cannot be read, from its row just before and after the commit. Empty if those do not settle it,
     * because a row or the undo is gone, or the key has changed.
     */
    Optional<ByteWriter> encodeFromTable(RedoRow row, long commitScn) {
        List<Integer> key = schema.definition().key();
        Op op = row.operationCode() == RedoRow.INSERT
                ? Op.INSERT
                : row.operationCode() == RedoRow.DELETE ? Op.DELETE : Op.UPDATE;
        if (key.isEmpty() || !RedoRow.isRealRowId(row.rowId())) {
            return Optional.empty();
        }
        Function<Long, List<RedoLiteral>> rowAt = scn -> context.lookups()
                .readAsOf(table.id(), columns, row.rowId(), scn)
                .orElse(List.of());
        List<RedoLiteral> before = op.hasBefore() ? rowAt.apply(commitScn - 1) : List.of();
        List<RedoLiteral> after = op.hasAfter() ? rowAt.apply(commitScn) : List.of();
        if (before.isEmpty() == op.hasBefore()
                || after.isEmpty() == op.hasAfter()
                || (op == Op.UPDATE
                        && key.stream().anyMatch(index -> !before.get(index).equals(after.get(index))))) {
            return Optional.empty();
        }
        RecordWriter writer = context.writer().start(op, schema);
        CellWriter cells = writer.field(Field.LOG_OFFSET, row.scn()).images();
        for (int i = 0; i < before.size(); i++) {
            // The transaction may have changed the other values before this statement.
            if (!key.contains(i) || !write(i, new Value(before.get(i), false), cells)) {
                cells.absent();
            }
        }
        for (int i = 0; i < after.size(); i++) {
            if (!write(i, new Value(after.get(i), false), cells)) {
                return Optional.empty();
            }
            if (!key.contains(i)) {
                cells.fetched();
            }
        }
        return Optional.of(writer.encoded());
    }

    /** Writes the after image. Returns the indexes of the columns that were set to a value which is not known. */
    private List<Integer> writeAfter(
            Op op, @Nullable Value[] assigned, Map<Integer, RedoLiteral> found, CellWriter cells) {
        List<Integer> missing = new ArrayList<>();
        for (int i = 0; i < assigned.length; i++) {
            RedoLiteral fetched = found.get(i);
            if (fetched != null && write(i, new Value(fetched, false), cells)) {
                cells.fetched();
            } else if (!write(i, assigned[i], cells)) {
                cells.absent();
                if (assigned[i] != null || op == Op.INSERT) {
                    missing.add(i);
                }
            }
        }
        return missing;
    }

    private Map<Integer, RedoLiteral> lookUp(
            List<Integer> missing, RowChange change, @Nullable Value[] before, @Nullable Value[] assigned, long scn) {
        Map<String, Object> where = new LinkedHashMap<>();
        for (int index : schema.definition().key()) {
            ByteWriter cell = new ByteWriter();
            if (!write(index, assigned[index] != null ? assigned[index] : before[index], new CellWriter(cell))) {
                requireNonKeyColumn(index);
            }
            Row row = new Row().read(new ByteReader(cell.array(), 0, cell.size()), 1);
            where.put(
                    SqlTokens.quote(columns.get(index).name()),
                    ValueLookups.toParameter(columns.get(index).type().logicalType(), row, 0));
        }
        if (where.isEmpty() && RedoRow.isRealRowId(change.rowId())) {
            where.put("ROWID", change.rowId());
        }
        List<OracleColumn> wanted = missing.stream().map(columns::get).toList();
        Optional<List<RedoLiteral>> values =
                where.isEmpty() ? Optional.empty() : context.lookups().read(table.id(), wanted, where, scn);
        Map<Integer, RedoLiteral> found = new HashMap<>();
        if (values.isPresent()) {
            IntStream.range(0, missing.size())
                    .forEach(i -> found.put(missing.get(i), values.get().get(i)));
        } else {
            String reason = where.isEmpty() ? "its row has no key" : "its row is gone";
            ValueLookups.warnNotFound(
                    context.capture(), table.id(), wanted.get(0).name(), "SCN " + scn, reason);
        }
        return found;
    }

    /** Throws if an unknown new value has a known old value, since consumers would take the column for unchanged. */
    private void requireNoStaleValue(List<Integer> missing, Map<Integer, RedoLiteral> found, @Nullable Value[] before) {
        for (int index : missing) {
            if (!found.containsKey(index) && write(index, before[index], new CellWriter(new ByteWriter()))) {
                throw CisternException.fatal(
                        "The new value of " + columns.get(index).name() + " is in neither the log nor the table",
                        "Add the column to exclude.columns, or " + Messages.SKIP_AHEAD);
            }
        }
    }

    private boolean write(int index, @Nullable Value value, CellWriter cells) {
        OracleColumn column = columns.get(index);
        try {
            return value != null && context.decoder().write(column.type(), value.literal(), value.numbered(), cells);
        } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException | DateTimeException e) {
            // The cause is left out, since its message may contain the user's data.
            throw CisternException.fatal(
                    "A value of " + column.name() + " does not fit its type " + column.type(), ColumnMapper.REMEDY);
        }
    }

    private void requireNonKeyColumn(int index) {
        if (schema.definition().key().contains(index)) {
            throw CisternException.fatal(
                    "The log lacks the key column " + columns.get(index).name(),
                    "Run ALTER TABLE " + SqlTokens.quote(table.id()) + " ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS, then "
                            + Messages.SKIP_AHEAD);
        }
    }
}
