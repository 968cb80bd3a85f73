package dev.cistern.sink.jdbc.rows;

import static java.util.Arrays.asList;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TargetColumn;
import dev.cistern.sink.jdbc.dialect.TargetMismatchException;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Maps the columns of a source table definition to those of its target table, and decodes records into
 * {@link RowChange}s. Only the sink's thread uses it.
 */
public final class TableBinding {
    final TargetTable table;
    /** The target columns that the sink writes, in source order. Generated columns outside the key are omitted. */
    final List<TargetColumn> columns = new ArrayList<>();
    /** The indexes of the key's columns in {@link #columns}. */
    final List<Integer> key = new ArrayList<>();

    private final TableId source;
    private final List<CellDecoder> decoders = new ArrayList<>();
    private final boolean[] identifiesRow;
    private final int[] maxLengths;

    /**
     * The indexes of the key's text columns that a user created. Their collation may treat distinct values as equal.
     */
    final List<Integer> userCollatedKey = new ArrayList<>();

    /** Mutable, because a user can add a constraint or a trigger while the sink runs. */
    boolean orderSensitive;

    /**
     * Binds a definition to a target table that already has all of its columns.
     *
     * @param nullsZeroDates whether a zero date outside the key becomes NULL instead of stopping the sink
     */
    public TableBinding(Dialect dialect, TableDefinition definition, TargetTable table, boolean nullsZeroDates) {
        this.table = table;
        source = definition.id();
        List<String> names = definition.columns().stream().map(Column::name).toList();
        for (int i = 0; i < names.size(); i++) {
            TargetColumn column = table.column(names.get(i), names).orElseThrow();
            boolean inKey = definition.key().contains(i);
            if (inKey) {
                key.add(columns.size());
                if (column.createdAs().isEmpty()
                        && definition.columns().get(i).type() == LogicalType.TEXT
                        && column.type().matches("(var)?char.*|\\w*text")) {
                    userCollatedKey.add(columns.size());
                }
            }
            if (inKey || !column.generated()) {
                columns.add(column);
                decoders.add(
                        new CellDecoder(dialect, definition.columns().get(i), i, column, nullsZeroDates && !inKey));
            }
        }
        orderSensitive = table.orderSensitive();
        maxLengths = columns.stream().mapToInt(TargetColumn::maxLength).toArray();
        identifiesRow = new boolean[columns.size()];
        for (int i = 0; i < identifiesRow.length; i++) {
            identifiesRow[i] = key.isEmpty() || key.contains(i);
        }
    }

    /** Binds this table's key columns to a table that has only those columns. */
    public TableBinding bindKeyTable(TargetTable keys, Dialect dialect) {
        List<Column> keyColumns = key.stream()
                .map(i -> Column.of(columns.get(i).name(), LogicalType.TEXT))
                .toList();
        List<Integer> indexes = IntStream.range(0, keyColumns.size()).boxed().toList();
        return new TableBinding(dialect, new TableDefinition(source, keyColumns, indexes), keys, false);
    }

    public TargetTable table() {
        return table;
    }

    /** The target columns that the sink writes, in source order. */
    public List<TargetColumn> columns() {
        return columns;
    }

    /** The indexes of the key's columns in {@link #columns()}, in the table's order. */
    public List<Integer> key() {
        return key;
    }

    public TableId source() {
        return source;
    }

    public RowChange decode(LogRecord record) {
        Row before = record.before();
        Row after = record.after();
        Object[] beforeValues = new Object[before.size() == 0 ? 0 : columns.size()];
        Object[] afterValues = new Object[after.size() == 0 ? 0 : columns.size()];
        try {
            for (int i = 0; i < beforeValues.length; i++) {
                CellDecoder decoder = decoders.get(i);
                // An update that does not change the key need not log it in the before image, so an untrusted key is
                // accepted here.
                boolean trusted = !before.isUntrusted(decoder.index) || (record.op() == Op.UPDATE && !key.isEmpty());
                beforeValues[i] = identifiesRow[i] && trusted ? decoder.decode(before) : TargetValues.UNKNOWN;
            }
            for (int i = 0; i < afterValues.length; i++) {
                afterValues[i] = decoders.get(i).decode(after);
            }
            RowChange change = new RowChange(
                    this, record.offset(), record.op(), record.sizeBytes(), asList(beforeValues), asList(afterValues));
            requireIdentity(change);
            return change;
        } catch (TargetMismatchException e) {
            Row image = record.op().hasAfter() ? after : before;
            List<String> keyValues =
                    key.stream().map(i -> decoders.get(i).display(image)).toList();
            throw e.toRefusal(record.offset(), describe(keyValues));
        }
    }

    /** Decodes only the key of a source row, as {@link #keyOf} would return it. */
    public List<Object> decodeKey(Row row) {
        return key.stream().map(index -> decoders.get(index).decode(row)).toList();
    }

    public boolean isKeyTooLong(RowChange change) {
        for (int i = 0; i < key.size(); i++) {
            if (isTooLong(change, key.get(i))) {
                return true;
            }
        }
        return false;
    }

    /** The length of each key value in the after image, by column name. */
    public Map<String, Integer> keyLengths(RowChange change) {
        return key.stream()
                .collect(Collectors.toMap(
                        index -> columns.get(index).name(), index -> TargetValues.lengthOf(change.after.get(index))));
    }

    /** Refuses a value that is too long for its column. Both servers would silently truncate trailing spaces. */
    public void requireValuesFit(RowChange change) {
        for (int i = 0; i < maxLengths.length; i++) {
            if (isTooLong(change, i)) {
                TargetColumn column = columns.get(i);
                throw change.refusal("its " + column.name() + " is too long for the target's " + column.type());
            }
        }
    }

    private boolean isTooLong(RowChange change, int index) {
        return maxLengths[index] >= 0
                && !change.after.isEmpty()
                && TargetValues.lengthOf(change.after.get(index)) > maxLengths[index];
    }

    /** Whether changes of different rows may be merged and reordered. */
    boolean allowsBulk() {
        return !orderSensitive && (key.isEmpty() || hasSameKeyInTarget());
    }

    /** Whether the target's primary key has the columns of the source's key, in any order. */
    public boolean hasSameKeyInTarget() {
        return Set.copyOf(table.key()).equals(Set.copyOf(keyNames()));
    }

    public List<Object> keyOf(List<Object> image) {
        if (key.size() == 1) {
            return List.of(image.get(key.get(0)));
        }
        return key.stream().map(image::get).toList();
    }

    List<String> names() {
        return columns.stream().map(TargetColumn::name).toList();
    }

    public List<String> keyNames() {
        return key.stream().map(index -> columns.get(index).name()).toList();
    }

    String describe(List<String> keyValues) {
        return key.isEmpty()
                ? "a row of " + source
                : IntStream.range(0, key.size())
                        .mapToObj(i -> keyNames().get(i) + "=" + keyValues.get(i))
                        .collect(Collectors.joining(", ", "the row ", " of " + source));
    }

    private void requireIdentity(RowChange change) {
        boolean unidentified = key.isEmpty()
                ? change.op.hasBefore() && change.before.stream().allMatch(TargetValues.UNKNOWN::equals)
                : change.key().contains(TargetValues.UNKNOWN);
        if (unidentified) {
            throw new TargetMismatchException(
                    "the source did not log which row it changed",
                    "Give the table a primary key, or have the source log whole rows; correct that row in the target");
        }
    }
}
