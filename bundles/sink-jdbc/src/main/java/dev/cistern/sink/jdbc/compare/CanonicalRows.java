package dev.cistern.sink.jdbc.compare;

import dev.cistern.api.sink.SourceChunk;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.ColumnValues;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.rows.RowChange;
import dev.cistern.sink.jdbc.rows.TableBinding;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Reads a target table's rows, and converts the source's, to lists of {@linkplain ColumnValues canonical values}. */
final class CanonicalRows {
    private static final int ROWS_PER_SLICE = 1000;

    /** A test of one row's canonical values. */
    interface RowTest {
        boolean passes(List<Object> row) throws SQLException;
    }

    private final TargetConnection connection;
    private final TableBinding binding;
    private final List<ColumnValues> columns;
    private final List<ColumnValues> keyColumns;
    private final String select;

    CanonicalRows(TargetConnection connection, Dialect dialect, TableBinding binding) {
        this.connection = connection;
        this.binding = binding;
        columns = binding.columns().stream().map(dialect::valuesOf).toList();
        keyColumns = binding.key().stream().map(columns::get).toList();
        select = columns.stream().map(ColumnValues::expression).collect(Collectors.joining(", ", "SELECT ", " FROM "))
                + dialect.quote(binding.table().name()) + " WHERE ";
    }

    /** Passes on each of the target's rows that match a condition. */
    void read(String condition, List<Object> parameters, Consumer<List<Object>> action) throws SQLException {
        connection.forEachRow(select + condition, parameters, row -> action.accept(valuesOf(row)));
    }

    /**
     * Whether the rows that match a condition are exactly a chunk's rows, in the same order. It holds few rows at a time,
     * and so is much faster than matching them by key.
     */
    boolean equalsInOrder(String condition, List<Object> parameters, SourceChunk chunk) throws SQLException {
        return connection.stream(
                select + condition,
                parameters,
                actual -> allExpected(chunk, row -> actual.next() && holds(actual, row)) && !actual.next());
    }

    /** Tests the {@linkplain #expected expected} form of each of a chunk's rows, until one fails. */
    boolean allExpected(SourceChunk chunk, RowTest test) {
        List<RowChange> slice = new ArrayList<>();
        AtomicBoolean passed = new AtomicBoolean(true);
        chunk.forEachRow(record -> {
            if (passed.get()) {
                slice.add(binding.decode(record));
            }
            if (slice.size() == ROWS_PER_SLICE) {
                passed.set(allExpected(slice, test));
                slice.clear();
            }
        });
        return passed.get() && allExpected(slice, test);
    }

    /** What {@link #read} would find if the sink had written these rows. */
    List<List<Object>> expected(List<RowChange> rows) throws SQLException {
        return canonical(columns, rows.stream().map(RowChange::after).toList());
    }

    /** As {@link #expected}, for the values of keys. */
    List<List<Object>> expectedKeys(List<List<Object>> keys) throws SQLException {
        return canonical(keyColumns, keys);
    }

    private List<List<Object>> canonical(List<ColumnValues> ofColumns, List<List<Object>> rows) throws SQLException {
        Object[][] canonical = new Object[rows.size()][ofColumns.size()];
        Object[] cells = new Object[rows.size()];
        for (int column = 0; column < ofColumns.size() && !rows.isEmpty(); column++) {
            for (int row = 0; row < cells.length; row++) {
                cells[row] = rows.get(row).get(column);
            }
            Object[] values = ofColumns
                    .get(column)
                    .expected(connection, Arrays.asList(cells))
                    .toArray();
            for (int row = 0; row < values.length; row++) {
                canonical[row][column] = values[row];
            }
        }
        return Arrays.stream(canonical).map(Arrays::asList).toList();
    }

    private boolean allExpected(List<RowChange> slice, RowTest test) {
        try {
            for (List<Object> row : expected(slice)) {
                if (!test.passes(row)) {
                    return false;
                }
            }
            return true;
        } catch (SQLException e) {
            throw connection.errors().translate(e);
        }
    }

    private boolean holds(ResultSet row, List<Object> values) throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            if (!values.get(i).equals(columns.get(i).read(row, i + 1))) {
                return false;
            }
        }
        return true;
    }

    private List<Object> valuesOf(ResultSet row) throws SQLException {
        Object[] values = new Object[columns.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = columns.get(i).read(row, i + 1);
        }
        return Arrays.asList(values);
    }
}
