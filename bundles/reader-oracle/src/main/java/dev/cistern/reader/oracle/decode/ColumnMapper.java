package dev.cistern.reader.oracle.decode;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableSchema;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.schema.OracleColumn;
import dev.cistern.reader.oracle.schema.OracleTable;
import dev.cistern.reader.oracle.schema.TableColumns;
import dev.cistern.support.capture.Messages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Maps the values in SQL_REDO to the columns of a record's schema. LogMiner names the columns if its dictionary matches
 * the row, and otherwise numbers them as {@code "COL 1"}, {@code "COL 2"} and so on.
 */
final class ColumnMapper {
    /** A value, and whether LogMiner gave its column's number instead of the name. */
    record Value(RedoLiteral literal, boolean numbered) {}

    static final String REMEDY = Messages.EXCLUDE_OR_SKIP + " and reloads the table definitions";

    private static final int EXCLUDED = -1;

    private final OracleTable table;
    private final Supplier<TableColumns> liveColumns;
    private final List<OracleColumn> columns = new ArrayList<>();
    private final Map<String, Integer> byName = new HashMap<>();
    private final Map<String, Integer> byNumber = new HashMap<>();

    ColumnMapper(OracleTable table, TableSchema schema, Supplier<TableColumns> liveColumns) {
        this.table = table;
        this.liveColumns = liveColumns;
        Set<String> wanted = schema.columns().stream().map(Column::name).collect(Collectors.toSet());
        for (OracleColumn column : table.layout().columns()) {
            int index = column.isVisible() && wanted.contains(column.name()) ? columns.size() : EXCLUDED;
            if (index != EXCLUDED) {
                columns.add(column);
            }
            byName.put(column.name(), index);
            if (column.isStored()) {
                byNumber.put("COL " + (byNumber.size() + 1), index);
            }
        }
    }

    /** The columns of the record's schema, in the schema's order. */
    List<OracleColumn> columns() {
        return columns;
    }

    /** What LogMiner calls a column when its dictionary does not match the row. */
    String numberOf(String name) {
        return "COL "
                + (table.layout().stored().stream()
                                .map(OracleColumn::name)
                                .toList()
                                .indexOf(name)
                        + 1);
    }

    /** Returns the values by column index, with null where the statement has no value. */
    @Nullable
    Value[] map(Map<String, RedoLiteral> values, RedoRow row) {
        @Nullable Value[] mapped = new Value[columns.size()];
        for (Map.Entry<String, RedoLiteral> value : values.entrySet()) {
            Integer index = byName.get(value.getKey());
            boolean numbered = index == null && value.getKey().startsWith("COL ");
            if (numbered) {
                index = indexOfNumbered(value.getKey(), row);
            } else if (index == null) {
                index = indexOfRenamed(value.getKey());
            }
            if (index != EXCLUDED) {
                mapped[index] = new Value(value.getValue(), numbered);
            }
        }
        return mapped;
    }

    /** Maps an insert's values. Oracle does not store a row's trailing nulls, so numbered columns omit them. */
    @Nullable
    Value[] mapInsert(Map<String, RedoLiteral> values, RedoRow row) {
        @Nullable Value[] mapped = map(values, row);
        int numberedCount = 0;
        for (String name : values.keySet()) {
            numberedCount += name.startsWith("COL ") && !byName.containsKey(name) ? 1 : 0;
        }
        for (int number = numberedCount + 1; numberedCount > 0 && number <= byNumber.size(); number++) {
            int index = requireNonNull(byNumber.get("COL " + number));
            if (index != EXCLUDED && mapped[index] == null) {
                mapped[index] = new Value(RedoLiteral.NULL, true);
            }
        }
        return mapped;
    }

    private int indexOfNumbered(String label, RedoRow row) {
        TableColumns layout = table.layout();
        if (!layout.orderKnown()
                || (row.scn() <= layout.readAtScn() && row.clockSeconds() <= layout.validSinceSeconds())) {
            throw CisternException.fatal(
                    "The table was altered after this row, and its columns at that time are not known", REMEDY);
        }
        Integer index = byNumber.get(label);
        if (index == null) {
            throw CisternException.fatal(
                    "The row has the column " + label + ", but the table had " + byNumber.size() + " columns", REMEDY);
        }
        return index;
    }

    /**
     * Resolves a column that was renamed after the row was written. LogMiner uses the current names for as long as the
     * table's layout is unchanged.
     */
    private int indexOfRenamed(String name) {
        List<OracleColumn> historical = table.layout().stored();
        List<OracleColumn> live = liveColumns.get().stored();
        int storedIndex = live.stream().map(OracleColumn::name).toList().indexOf(name);
        if (storedIndex < 0
                || live.size() != historical.size()
                || live.get(storedIndex).type().kind()
                        != historical.get(storedIndex).type().kind()) {
            throw CisternException.fatal("The row has a column " + name + " that the table did not have", REMEDY);
        }
        int index = requireNonNull(byNumber.get("COL " + (storedIndex + 1)));
        byName.put(name, index);
        return index;
    }
}
